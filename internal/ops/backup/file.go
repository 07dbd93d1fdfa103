package backup

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const partialSuffix = ".partial"

// createFile atomically creates path, readable only by its owner, with what fill writes.
func createFile(path string, fill func(io.Writer) error) error {
	if err := checkFree(path); err != nil {
		return err
	}
	dir := filepath.Dir(path)
	partial, err := os.CreateTemp(dir, filepath.Base(path)+".*"+partialSuffix)
	if err != nil {
		return fmt.Errorf("create the backup: %w", err)
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	if err := fill(partial); err != nil {
		return err
	}
	if err := cmp.Or(partial.Sync(), partial.Close(), checkFree(path)); err != nil {
		return fmt.Errorf("save the backup: %w", err)
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return fmt.Errorf("save the backup: %w", err)
	}
	// This makes the name outlast a power cut. Some network file systems cannot do it.
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

func checkFree(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: name a new file", path)
	}
	return nil
}
