package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// leastFree is the room below which MongoDB refuses to build an index.
const leastFree = 500 << 20

// Disk checks that the data folder can be written, and has room for a full spool.
func (r *Report) Disk(dir string, spoolSize int64) {
	// A folder that is not there yet will be made in the nearest one that is.
	info, err := os.Stat(dir)
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil && !info.IsDir() {
		err = unix.ENOTDIR
	}
	var disk unix.Statfs_t
	if err == nil {
		err = errors.Join(unix.Access(dir, unix.W_OK|unix.X_OK), unix.Statfs(dir, &disk))
	}
	if err != nil {
		r.Fail("Disk", fmt.Sprintf("%s cannot be written: %v", dir, err), "Give the folder to the user that runs Hopline, or set HOPLINE_DATA_DIR to another.")
		return
	}
	free := int64(disk.Bavail * uint64(disk.Bsize))
	found := fmt.Sprintf("%s is free in %s", size(free), dir)
	switch {
	case free < leastFree:
		r.Fail("Disk", found, "Free some space, or move HOPLINE_DATA_DIR. Clicks are dropped once the disk is full.")
	case free-leastFree < spoolSize:
		r.Warn("Disk", found+", and in an outage the spool may take "+size(spoolSize), "Free some space, or lower HOPLINE_SPOOL_SIZE.")
	default:
		r.Pass("Disk", found)
	}
}
