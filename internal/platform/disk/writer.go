package disk

import "io"

// Writer returns a writer to a file in dir that asks roomIn, such as [Guard.RoomIn], before each write.
func Writer(file io.Writer, dir string, roomIn func(dir string) error) io.Writer {
	return guardedWriter{file, dir, roomIn}
}

type guardedWriter struct {
	file   io.Writer
	dir    string
	roomIn func(dir string) error
}

func (w guardedWriter) Write(p []byte) (int, error) {
	if err := w.roomIn(w.dir); err != nil {
		return 0, err
	}
	return w.file.Write(p)
}
