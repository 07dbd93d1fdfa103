package embedded

import "golang.org/x/sys/unix"

// totalMemory returns the bytes of memory that the machine has, or 0 if unknown.
func totalMemory() uint64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 0
	}
	return total
}
