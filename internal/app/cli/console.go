package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
)

// Console is what a command has of the world.
type Console struct {
	Getenv   func(string) string
	In       io.Reader
	Out, Err io.Writer
	// Terminal says that Err is one, so that a progress bar can be drawn over itself.
	Terminal bool
	// After is [time.After]. Every pause goes through it.
	After func(time.Duration) <-chan time.Time
}

// System returns this process's console.
func System() Console {
	info, err := os.Stderr.Stat()
	return Console{
		Getenv: os.Getenv, In: os.Stdin, Out: os.Stdout, Err: os.Stderr, After: time.After,
		Terminal: err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb",
	}
}

// say writes a line for the user. It may quote a stranger's file, whose text must not steer the terminal.
func (c Console) say(format string, args ...any) {
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...))
	// There is nowhere left to tell of a failure to write here.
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
