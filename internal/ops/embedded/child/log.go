package child

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// maxLogSize is the size past which a log moves to its one older copy.
	maxLogSize  = 8 << 20
	trimEvery   = 10 * time.Second
	quotedLines = 3
	quotedRunes = 400
)

// openLog opens a log for appending, and returns its size.
func openLog(path string) (*os.File, int64, error) {
	_ = trimLog(path) // A full disk is better reported by the server than by its log.
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, 0, fmt.Errorf("open the log: %w", err)
	}
	size, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		log.Close()
		return nil, 0, fmt.Errorf("open the log: %w", err)
	}
	return log, size, nil
}

func (p *Process) trimLogUntilExit() {
	for {
		select {
		case <-p.exited:
			return
		case <-time.After(trimEvery):
			_ = trimLog(p.spec.logPath()) // The next turn tries again.
		}
	}
}

// trimLog copies and empties a long log. A rename would not do: the server keeps the file open.
func trimLog(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() <= maxLogSize {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path+".1", text, 0o600), os.Truncate(path, 0))
}

// causeIn returns the lines after offset that best explain why a server stopped: mongod's first
// fatal entries, else its last errors, else the last lines of plain text.
func causeIn(path string, offset int64) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	if offset <= int64(len(text)) {
		text = text[offset:]
	}
	var fatal, failed, plain []string
	for line := range strings.Lines(string(text)) {
		var entry struct {
			Severity string          `json:"s"`
			Message  string          `json:"msg"`
			Details  json.RawMessage `json:"attr"`
		}
		if json.Unmarshal([]byte(line), &entry) != nil {
			plain = appendQuote(plain, line)
			continue
		}
		switch quote := entry.Message + " " + string(entry.Details); {
		case entry.Severity == "F":
			fatal = appendQuote(fatal, quote)
		case entry.Severity == "E", entry.Message == "Read security file failed": // Fatal, but logged as information.
			failed = appendQuote(failed, quote)
		}
	}
	quotes := slices.Concat(last(failed, quotedLines), fatal[:min(len(fatal), quotedLines)])
	if len(quotes) == 0 {
		quotes = last(plain, quotedLines)
	}
	return strings.Join(quotes, " | ")
}

func appendQuote(quotes []string, line string) []string {
	if line = strings.TrimSpace(line); line == "" {
		return quotes
	}
	return append(quotes, fmt.Sprintf("%.*s", quotedRunes, line))
}

func last(lines []string, n int) []string {
	return lines[max(0, len(lines)-n):]
}
