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

// textCopies is how often a row of text is in memory while it is parsed.
const textCopies = 4

// meteredText counts the memory of a text file, whose longest row may be all that has been read.
type meteredText struct {
	in    io.Reader
	meter Meter
	read  int
}

func (t *meteredText) Read(p []byte) (int, error) {
	if err := t.meter.Hold(textCopies * min(t.read, maxRowSize)); err != nil {
		return 0, err
	}
	n, err := t.in.Read(p)
	t.read += n
	return n, err
}
