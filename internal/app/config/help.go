package config

import (
	"cmp"
	"fmt"
	"strings"
)

// Help describes the program's settings for a terminal.
func Help(program Program) string {
	var b strings.Builder
	b.WriteString("Each setting is a flag or an environment variable, and the flag wins.\n")
	for _, section := range table(&Config{}) {
		fmt.Fprintf(&b, "\n%s:\n", section.title)
		for _, s := range section.settings {
			if s.serverOnly && program != Server {
				continue
			}
			fmt.Fprintf(&b, "  --%s, %s (default: %s)\n", s.flag(), s.variable(), cmp.Or(s.presetFor(program), s.unset))
			meaning := s.meaning
			if s.secret {
				meaning += fmt.Sprintf(" To read it from a file, use --%s-file or %s_FILE.", s.flag(), s.variable())
			}
			writeWrapped(&b, meaning)
		}
	}
	return strings.ReplaceAll(b.String(), "`", "")
}

func writeWrapped(b *strings.Builder, text string) {
	const indent, width = "     ", 80
	line := indent
	for word := range strings.FieldsSeq(text) {
		if len(line)+len(word) >= width {
			b.WriteString(line + "\n")
			line = indent
		}
		line += " " + word
	}
	b.WriteString(line + "\n")
}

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
