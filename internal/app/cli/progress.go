package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

const barWidth = 24

// A progressBar is redrawn in place on a terminal. Elsewhere it prints a line for each tenth.
// It is safe for concurrent use, since the transport's goroutine reads an upload.
type progressBar struct {
	console Console
	mu      sync.Mutex
	// shown is the line on the terminal, or the last step that was logged.
	shown string
	ended bool
}

// show updates the bar. A total of zero means that the total is unknown.
func (b *progressBar) show(doing string, done, total int64, detail string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	percent := min(done*100/max(total, 1), 100)
	line, step := strings.TrimSpace(doing+" "+detail), doing
	if total > 0 {
		filled := int(percent) * barWidth / 100
		line = fmt.Sprintf("%s [%s%s] %3d%% %s", doing, strings.Repeat("#", filled), strings.Repeat("-", barWidth-filled), percent, detail)
		step = fmt.Sprint(doing, percent/10)
	}
	switch {
	case b.ended:
	case b.console.Terminal && line != b.shown:
		b.shown = line
		_, _ = io.WriteString(b.console.Err, "\r"+line+"\x1b[K")
	case !b.console.Terminal && step != b.shown:
		b.shown = step
		b.console.logf("%s", line)
	}
}

// interject prints a line above the bar.
func (b *progressBar) interject(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.console.Terminal {
		b.shown = ""
		_, _ = io.WriteString(b.console.Err, "\r\x1b[K")
	}
	b.console.logf("%s", line)
}

// end clears the bar's line for what comes next.
func (b *progressBar) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.console.Terminal && b.shown != "" && !b.ended {
		_, _ = io.WriteString(b.console.Err, "\r\x1b[K")
	}
	b.ended = true
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d bytes", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%d KB", bytes>>10)
	default:
		return fmt.Sprintf("%d MB", bytes>>20)
	}
}
