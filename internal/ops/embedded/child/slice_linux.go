package child

import (
	"time"

	"golang.org/x/sys/unix"
)

// shortestSlice is the least that Linux allows.
const shortestSlice = 100 * time.Microsecond

// shortenSlice makes yielding cheap for a process and the threads that it has yet to start: a thread
// that yields is charged for the rest of its time slice. This helps where sessions get no share of
// the CPU, as in a container. Linux before 6.12 ignores it, and the server runs either way.
func shortenSlice(pid int) {
	if attr, err := unix.SchedGetAttr(pid, 0); err == nil {
		attr.Runtime = uint64(shortestSlice)
		_ = unix.SchedSetAttr(pid, attr, 0)
	}
}
