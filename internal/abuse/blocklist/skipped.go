package blocklist

import (
	"errors"
	"fmt"
)

// maxSkippedLines keeps a file of the wrong kind from flooding the log and the status.
const maxSkippedLines = 20

// Skipped reports the lines of a list that were left out, wholly or in part.
type Skipped struct {
	Count int `bson:"count"`
	// First holds the first 20.
	First []SkippedLine `bson:"first"`
}

// SkippedLine is a line that was left out, and why.
type SkippedLine struct {
	// File is the name within a zip archive, and empty for any other list.
	File   string `bson:"file,omitempty"`
	Line   int    `bson:"line"`
	Reason string `bson:"reason"`
}

// explain returns an error with the message and, as its likely cause, the first skipped line.
func (s Skipped) explain(message string) error {
	if s.Count > 0 {
		return fmt.Errorf("%s (line %d: %s)", message, s.First[0].Line, s.First[0].Reason)
	}
	return errors.New(message)
}
