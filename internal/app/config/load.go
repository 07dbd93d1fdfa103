package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/platform/fault"
)

// Load reads the settings from the parsed flags of [AddFlags], then from environ (as [os.Environ]
// gives it), then from the defaults. An empty value counts as unset. The error lists every bad value.
func Load(program Program, parsed *pflag.FlagSet, environ []string) (_ *Config, err error) {
	c := &Config{}
	settings := allSettings(c)
	flags := map[string]string{}
	parsed.Visit(func(flag *pflag.Flag) { flags["--"+flag.Name] = strings.TrimSpace(flag.Value.String()) })
	env := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = strings.TrimSpace(value)
	}

	var problems []error
	for _, s := range settings {
		problems = append(problems, s.load(program, flags, env))
	}
	if c.DataDir == "" {
		c.DataDir, err = userDataDir(env)
		problems = append(problems, err)
	}
	if c.SMTPURL != "" && c.MailFrom == "" {
		problems = append(problems, errors.New("HOPLINE_MAIL_FROM: set it to the address that mail is sent from, since HOPLINE_SMTP_URL is set"))
	}
	problems = append(problems, c.checkHTTPS(), c.checkPurge(), c.checkGeo(), c.checkSignOn())
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	c.Warnings = misspellings(settings, env)
	return c, nil
}

func (s setting) load(program Program, flags, env map[string]string) error {
	source, text, err := s.find(flags, "--"+s.flag(), "--"+s.flag()+"-file")
	if source != "" {
		source = fmt.Sprintf("%s (%s)", source, s.variable())
	} else {
		source, text, err = s.find(env, s.variable(), s.variable()+"_FILE")
	}
	if text = cmp.Or(text, s.defaultFor(program)); err == nil && text != "" {
		err = s.set(text)
		if err != nil && !s.secret {
			return fmt.Errorf("%s is %q: %w", source, text, err)
		}
	}
	return fault.Wrap(err, "%s", source)
}

// set checks a value and stores it. A choice may be written in any case.
func (s setting) set(text string) error {
	if s.choices == nil {
		return s.read(text)
	}
	i := slices.IndexFunc(s.choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(s.choices, ", "))
	}
	return s.read(s.choices[i])
}

// find returns the setting's text among values, and the name it was found under, if any.
func (s setting) find(values map[string]string, name, fileName string) (source, text string, err error) {
	switch fromFile := s.secret && values[fileName] != ""; {
	case fromFile && values[name] != "":
		return name, "", fmt.Errorf("%s is set too: keep one of them", fileName)
	case fromFile:
		text, err := readSecret(values[fileName])
		return fileName, text, err
	case values[name] != "":
		return name, values[name], nil
	default:
		return "", "", nil
	}
}

func readSecret(path string) (string, error) {
	content, err := os.ReadFile(path)
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		// The path is left out: it may be the secret itself, put in the wrong variable.
		return "", fmt.Errorf("cannot read that file: %w", failed.Err)
	}
	text, err := DecodeSecret(content)
	if err == nil && text == "" {
		return "", errors.New("that file is empty")
	}
	return text, err
}

// DecodeSecret returns the text of a file that holds a secret, without the space around it.
func DecodeSecret(content []byte) (string, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		return "", fmt.Errorf("cannot read that file as text: %w", err)
	}
	text := strings.TrimSpace(string(content))
	// The decoder puts U+FFFD in the place of bad bytes, which would make this another secret.
	if strings.ContainsAny(text, "\x00\ufffd") {
		return "", errors.New("that file is not UTF-8 text: save it as UTF-8")
	}
	return text, nil
}

func userDataDir(env map[string]string) (string, error) {
	switch {
	case filepath.IsAbs(env["XDG_DATA_HOME"]):
		return filepath.Join(env["XDG_DATA_HOME"], "hopline"), nil
	case env["HOME"] == "":
		return "", errors.New("HOPLINE_DATA_DIR: set it to a folder, since HOME is not set")
	case runtime.GOOS == "darwin":
		return filepath.Join(env["HOME"], "Library", "Application Support", "hopline"), nil
	default:
		return filepath.Join(env["HOME"], ".local", "share", "hopline"), nil
	}
}

// misspellings warns about variables that are close to the name of a setting. Other unknown ones are
// ignored, because Kubernetes sets variables such as HOPLINE_SERVICE_HOST by itself.
func misspellings(settings []setting, env map[string]string) []string {
	var known, warnings []string
	for _, s := range settings {
		known = append(known, s.variable())
		if s.secret {
			known = append(known, s.variable()+"_FILE")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !strings.HasPrefix(name, prefix) || slices.Contains(known, name) {
			continue
		}
		near := slices.IndexFunc(known, func(k string) bool { return levenshtein.ComputeDistance(name, k) <= 2 })
		if near >= 0 {
			warnings = append(warnings, fmt.Sprintf("%s is not a setting and is ignored: did you mean %s?", name, known[near]))
		}
	}
	return warnings
}

func (c *Config) checkGeo() error {
	if c.GeoIPDB != "" && c.GeoIPURL != "" {
		return errors.New("HOPLINE_GEOIP_URL: HOPLINE_GEOIP_DB is set too: keep one of them")
	}
	return nil
}
