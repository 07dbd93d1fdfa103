package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"hopline/internal/app"
	"hopline/internal/app/config"
)

// Console is a command's access to its process, which tests replace.
type Console struct {
	// Environ is as [os.Environ] returns it.
	Environ  []string
	In       io.Reader
	Out, Err io.Writer
	// Terminal reports whether Err is a terminal, where a progress bar can be redrawn in place.
	Terminal bool
	// After is [time.After]. Every pause of a client command goes through it.
	After func(time.Duration) <-chan time.Time
	// SetUp is [app.SetUpProcess]. A local command calls it once its settings are loaded.
	SetUp func(*config.Config) app.Options
}

func systemConsole() Console {
	info, err := os.Stderr.Stat()
	return Console{
		Environ: os.Environ(), In: os.Stdin, Out: os.Stdout, Err: os.Stderr, After: time.After, SetUp: app.SetUpProcess,
		Terminal: err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb",
	}
}

func (c Console) getenv(name string) string {
	for _, entry := range c.Environ {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// logf writes a line to standard error. It replaces control characters, because the line may quote an untrusted file.
func (c Console) logf(format string, args ...any) {
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...))
	// A failure to write to standard error cannot be reported anywhere.
	_, _ = fmt.Fprintln(c.Err, line)
}

// pause waits, and returns early with an error if ctx ends.
func (c Console) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-c.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
