package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"hopline/internal/platform/disk"
)

// Disk checks that the data folder can be written, and has room for a full spool beside the reserve.
func (r *Report) Disk(dir string, spoolSize, reserve int64) {
	// A folder that is not there yet will be made in the nearest one that is.
	info, err := os.Stat(dir)
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil && !info.IsDir() {
		err = unix.ENOTDIR
	}
	var space disk.Space
	if err == nil {
		space, err = disk.OfFolder(dir, reserve)
		err = errors.Join(err, unix.Access(dir, unix.W_OK|unix.X_OK))
	}
	if err != nil {
		r.Fail("Disk", fmt.Sprintf("%s cannot be written: %v", dir, err), "Give the folder to the user that runs Hopline, or set HOPLINE_DATA_DIR to another.")
		return
	}
	found := fmt.Sprintf("%s is free in %s", size(space.Free), dir)
	switch {
	case space.Low():
		r.Fail("Disk", found+", less than the reserve of "+size(space.Reserve), "Free some space, move HOPLINE_DATA_DIR, or lower HOPLINE_DISK_RESERVE.")
	case space.Free-space.Reserve < spoolSize:
		r.Warn("Disk", found+", and in an outage the spool may take "+size(spoolSize), "Free some space, or lower HOPLINE_SPOOL_SIZE.")
	default:
		r.Pass("Disk", found)
	}
}
