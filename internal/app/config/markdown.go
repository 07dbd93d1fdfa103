package config

import (
	"fmt"
	"strings"
)

// Markdown describes every setting, in one table for each section.
func Markdown() string {
	var b strings.Builder
	for _, section := range table(&Config{}) {
		fmt.Fprintf(&b, "\n## %s\n\n| Variable | Default | Read by | Meaning |\n|---|---|---|---|\n", section.title)
		for _, s := range section.settings {
			name, defaultValue, reader := "`"+s.variable()+"`", s.ifUnset, "both"
			if s.secret {
				name += " (secret)"
			}
			if s.defaultValue != "" {
				defaultValue = "`" + s.defaultValue + "`"
			}
			if s.workerDefault != "" {
				defaultValue += " (worker: `" + s.workerDefault + "`)"
			}
			if s.serverOnly {
				reader = "server"
			}
			fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", name, defaultValue, reader, s.help)
		}
	}
	return b.String()
}
