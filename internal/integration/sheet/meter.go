package sheet

import "io"

// Meter is a reader that can limit the memory and disk used to parse it. An error from it stops the parsing.
type Meter interface {
	io.Reader
	// Reserve is called with an estimate of the total memory that the parser needs so far.
	Reserve(bytes int) error
	// RoomIn is called before each write to a temporary file in dir.
	RoomIn(dir string) error
}

type unmetered struct{ io.Reader }

func (unmetered) Reserve(int) error   { return nil }
func (unmetered) RoomIn(string) error { return nil }

func meterOf(file io.Reader) Meter {
	if meter, ok := file.(Meter); ok {
		return meter
	}
	return unmetered{file}
}

const (
	// textCopies is how many copies of a row are in memory while it is parsed.
	textCopies = 4
	readSize   = 256 << 10
)

// meteredText reports the memory for parsing a text file, assuming that all that was read so far may be one row.
type meteredText struct {
	in    io.Reader
	meter Meter
	read  int
}

// Read joins the decoder's small reads, because the scanner searches a long line from its start after each read.
func (t *meteredText) Read(p []byte) (n int, err error) {
	if err := t.meter.Reserve(textCopies * min(t.read, maxRowSize)); err != nil {
		return 0, err
	}
	for more := 0; err == nil && n < min(len(p), readSize); n += more {
		more, err = t.in.Read(p[n:])
	}
	t.read += n
	return n, err
}
