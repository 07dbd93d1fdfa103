package sheet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"hopline/internal/platform/disk"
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

// stringTable is a numbered list of strings. Those of cells and hyperlinks are nearly all of a
// workbook, so they are kept on disk: the strings end to end, and where each starts and ends.
type stringTable struct {
	tempFiles     *tempFiles
	text, offsets bufferedFile
	count, size   int64
}

type bufferedFile struct {
	*bufio.Writer
	file *os.File
}

const offsetSize = 8

// add appends a string. Its number is the value of count before the call.
func (t *stringTable) add(text string) error {
	if t.count == 0 {
		for _, f := range []*bufferedFile{&t.text, &t.offsets} {
			file, err := t.tempFiles.create()
			if err != nil {
				return err
			}
			*f = bufferedFile{bufio.NewWriter(t.tempFiles.writer(file)), file}
		}
		_, _ = t.offsets.Write(make([]byte, offsetSize)) // It fits in the buffer.
	}
	t.count, t.size = t.count+1, t.size+int64(len(text))
	if _, err := t.text.WriteString(text); err != nil {
		return err
	}
	_, err := t.offsets.Write(binary.BigEndian.AppendUint64(t.offsets.AvailableBuffer(), uint64(t.size)))
	return err
}

// get returns the string with that number, which must be less than count.
func (t *stringTable) get(number int64) (string, error) {
	if err := cmp.Or(t.text.Flush(), t.offsets.Flush()); err != nil {
		return "", err
	}
	var span [2 * offsetSize]byte
	if _, err := t.offsets.file.ReadAt(span[:], number*offsetSize); err != nil {
		return "", err
	}
	start, end := binary.BigEndian.Uint64(span[:]), binary.BigEndian.Uint64(span[offsetSize:])
	text := make([]byte, end-start)
	_, err := t.text.file.ReadAt(text, int64(start))
	return string(text), err
}

// loadStrings reads the table to which a workbook's text cells point.
func (b *workbook) loadStrings(name string) error {
	return eachElement(b, name, maxPartSize, "si", func(item richText) error { return b.strings.add(item.String()) })
}

func (b *workbook) sharedString(number string) (string, error) {
	index, err := strconv.ParseInt(number, 10, 64)
	if err != nil || index < 0 || index >= b.strings.count {
		return "", fmt.Errorf("it has no string %.20q", number)
	}
	return b.strings.get(index)
}

// tempFiles is a reader's temporary files.
type tempFiles struct {
	meter Meter
	files []*os.File
}

func (s *tempFiles) writer(file *os.File) io.Writer {
	return disk.Writer(file, os.TempDir(), s.meter.RoomIn)
}

func (s *tempFiles) create() (*os.File, error) {
	file, err := os.CreateTemp("", "hopline-sheet-")
	if err != nil {
		return nil, err
	}
	// Removing the file while it is open means that a crash cannot leave it behind. Windows refuses that.
	_ = os.Remove(file.Name())
	s.files = append(s.files, file)
	return file, nil
}

func (s *tempFiles) close() error {
	var err error
	for _, file := range s.files {
		err = errors.Join(err, file.Close())
		_ = os.Remove(file.Name())
	}
	s.files = nil
	return err
}
