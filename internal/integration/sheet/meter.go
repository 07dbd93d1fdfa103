package sheet

import "io"

// Meter is a source that bounds what reading it may take. An error from it ends the reading.
type Meter interface {
	io.Reader
	// Hold is told about how much memory the reader may need by now, in all.
	Hold(bytes int) error
	// RoomIn is asked before each write to a temporary file in dir.
	RoomIn(dir string) error
}

type unmetered struct{ io.Reader }

func (unmetered) Hold(int) error      { return nil }
func (unmetered) RoomIn(string) error { return nil }

func meterOf(file io.Reader) Meter {
	if meter, ok := file.(Meter); ok {
		return meter
	}
	return unmetered{file}
}

const (
	// textCopies is how often a row of text is in memory while it is parsed.
	textCopies = 4
	readSize   = 256 << 10
)

// meteredText counts the memory of a text file, whose longest row may be all that has been read.
type meteredText struct {
	in    io.Reader
	meter Meter
	read  int
}

// Read gathers the few kilobytes that a decoder gives at a time, since a long line is searched from its start after each read.
func (t *meteredText) Read(p []byte) (n int, err error) {
	if err := t.meter.Hold(textCopies * min(t.read, maxRowSize)); err != nil {
		return 0, err
	}
	for more := 0; err == nil && n < min(len(p), readSize); n += more {
		more, err = t.in.Read(p[n:])
	}
	t.read += n
	return n, err
}
