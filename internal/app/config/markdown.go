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
			name, preset, reader := "`"+s.variable()+"`", s.unset, "both"
			if s.secret {
				name += " (secret)"
			}
			if s.preset != "" {
				preset = "`" + s.preset + "`"
			}
			if s.workerPreset != "" {
				preset += " (worker: `" + s.workerPreset + "`)"
			}
			if s.serverOnly {
				reader = "server"
			}
			fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", name, preset, reader, s.meaning)
		}
	}
	return b.String()
}
