package sheet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"hopline/internal/disk"
)

// richText is a string that may be cut into runs of different fonts.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

// escapedRune is how a workbook spells a character that XML cannot hold, such as CR.
var escapedRune = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (t richText) String() string {
	text := t.Text + strings.Join(t.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedRune.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern has checked it.
		return string(rune(code))
	})
}

// sharedStrings is the table to which a workbook's text cells point. It holds nearly all of the
// workbook, so it is kept on disk: the strings end to end, and where each starts.
type sharedStrings struct {
	text, offsets *os.File
	count         int64
}

const offsetSize = 8

func (b *workbook) loadStrings(name string, scratch *scratch) error {
	p, err := b.open(name, maxPartSize)
	if err != nil {
		return err
	}
	b.strings = &sharedStrings{}
	if b.strings.text, err = scratch.create(); err != nil {
		return err
	}
	if b.strings.offsets, err = scratch.create(); err != nil {
		return err
	}
	// A buffered writer keeps its first error for Flush.
	text, offsets := bufio.NewWriter(scratch.writer(b.strings.text)), bufio.NewWriter(scratch.writer(b.strings.offsets))
	for offset := 0; ; b.strings.count++ {
		_, _ = offsets.Write(binary.BigEndian.AppendUint64(offsets.AvailableBuffer(), uint64(offset)))
		var item richText
		if err := p.next("si", &item); errors.Is(err, io.EOF) {
			return errors.Join(text.Flush(), offsets.Flush())
		} else if err != nil {
			return err
		}
		n, err := text.WriteString(item.String())
		if err != nil {
			return err
		}
		offset += n
	}
}

func (s *sharedStrings) get(number string) (string, error) {
	index, err := strconv.ParseInt(number, 10, 64)
	if err != nil || s == nil || index < 0 || index >= s.count {
		return "", fmt.Errorf("it has no string %.20q", number)
	}
	var span [2 * offsetSize]byte
	if _, err := s.offsets.ReadAt(span[:], index*offsetSize); err != nil {
		return "", err
	}
	start, end := binary.BigEndian.Uint64(span[:]), binary.BigEndian.Uint64(span[offsetSize:])
	text := make([]byte, end-start)
	_, err = s.text.ReadAt(text, int64(start))
	return string(text), err
}

// scratch is a reader's temporary files.
type scratch struct {
	meter Meter
	files []*os.File
}

func (s *scratch) writer(file *os.File) io.Writer {
	return disk.Writer(file, os.TempDir(), s.meter.RoomIn)
}

func (s *scratch) create() (*os.File, error) {
	file, err := os.CreateTemp("", "hopline-sheet-")
	if err != nil {
		return nil, err
	}
	// Where an open file can lose its name, a killed process leaves nothing behind.
	_ = os.Remove(file.Name())
	s.files = append(s.files, file)
	return file, nil
}

func (s *scratch) close() error {
	var err error
	for _, file := range s.files {
		err = errors.Join(err, file.Close())
		_ = os.Remove(file.Name())
	}
	s.files = nil
	return err
}
