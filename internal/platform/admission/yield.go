package admission

import (
	"io"
	"runtime"
)

// YieldingWriter lets other requests run after each write. Go otherwise lets a goroutine run for 10 ms
// at a time, so each step of another request would wait that long for every large transfer under way.
type YieldingWriter struct{ io.Writer }

func (w YieldingWriter) Write(p []byte) (int, error) {
	defer runtime.Gosched()
	return w.Writer.Write(p)
}
