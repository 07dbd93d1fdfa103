package shlinkpull

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

// A journal keeps Shlink's answers in a file, one on each line, and finds them by their address.
// It is safe for concurrent use, but for its ends.
type journal struct {
	file *os.File
	// ends are those of the readings that have used the journal, oldest first.
	ends []time.Time

	mu     sync.Mutex
	size   int64
	places map[string]place
}

// An entry has either the end of a reading or an answer. An address without an answer takes back the earlier one.
type entry struct {
	End     time.Time       `json:"end,omitzero"`
	Address string          `json:"address,omitempty"`
	Answer  json.RawMessage `json:"answer,omitempty"`
}

type place struct{ offset, length int64 }

// openJournal cuts the file off at the first line that is not whole, as a crash or a full disk leaves one.
func openJournal(path string) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file, places: map[string]place{}}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return j, err
		}
		var e entry
		if err != nil || json.Unmarshal(line, &e) != nil {
			return j, file.Truncate(j.size)
		}
		j.index(e, len(line))
	}
}

func (j *journal) index(e entry, length int) {
	switch {
	case e.Address == "":
		j.ends = append(j.ends, e.End)
	case e.Answer == nil:
		delete(j.places, e.Address)
	default:
		j.places[e.Address] = place{j.size, int64(length)}
	}
	j.size += int64(length)
}

func (j *journal) add(e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	length, err := j.file.WriteAt(append(line, '\n'), j.size)
	if err == nil {
		j.index(e, length)
	}
	return err
}

// addEnd notes the end of a reading, unless the journal has that one or a later one.
func (j *journal) addEnd(end time.Time) error {
	if slices.ContainsFunc(j.ends, func(known time.Time) bool { return !known.Before(end) }) {
		return nil
	}
	return j.add(entry{End: end})
}

func (j *journal) find(address string) place {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.places[address]
}

func (j *journal) has(address string) bool { return j.find(address) != place{} }

func (j *journal) read(address string, answer any) error {
	at := j.find(address)
	if err := json.NewDecoder(io.NewSectionReader(j.file, at.offset, at.length)).Decode(&struct{ Answer any }{answer}); err != nil {
		return fmt.Errorf("read %s: %w", j.file.Name(), err)
	}
	return nil
}
