package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// ChoicesAnnotation is the key under which a flag's annotations list its values, for shell completion.
const ChoicesAnnotation = "choices"

// AddFlags adds a flag for each setting, for [Load] to read once they are parsed. Every flag is
// a plain string that Load checks, because pflag would print a secret that it failed to parse.
func AddFlags(flags *pflag.FlagSet, program Program) {
	for _, s := range allSettings(&Config{}) {
		add := func(name, usage string) *pflag.Flag {
			// pflag would take a word in backquotes for the name of the flag's value.
			flags.String(name, "", strings.ReplaceAll(usage, "`", ""))
			flag := flags.Lookup(name)
			flag.Hidden = s.serverOnly && program != Server
			return flag
		}
		flag := add(s.flag(), fmt.Sprintf("%s (default: %s)\n%s", s.variable(), cmp.Or(s.defaultFor(program), s.ifUnset), s.help))
		flag.Annotations = map[string][]string{ChoicesAnnotation: s.choices}
		if s.toggle {
			flag.NoOptDefVal = "true"
		}
		if s.secret {
			add(s.flag()+"-file", s.variable()+"_FILE\nA file to read that value from.")
		}
	}
}
