package spool

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	folderPrefix = "process-"
	batchSuffix  = ".batch"
)

// folder is a locked directory of batches. The lock is on the directory itself, so there is no lock
// file to race for, and the kernel lets go of it when the process dies.
type folder struct {
	path string
	lock *flock.Flock
}

// errTaken means that another process holds a folder, or has already removed it.
var errTaken = errors.New("another process took the folder")

func makeFolder(root string) (*folder, error) {
	// Until it is locked, a new folder looks abandoned, and an adopter may get there first.
	for {
		path := filepath.Join(root, folderPrefix+rand.Text())
		if err := os.MkdirAll(path, 0o700); err != nil {
			return nil, err
		}
		made, err := lockFolder(path)
		if errors.Is(err, errTaken) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := syncPath(root); err != nil {
			return nil, errors.Join(err, made.release())
		}
		return made, nil
	}
}

func lockFolder(path string) (*folder, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		return nil, errTaken
	}
	if err == nil {
		// The last holder may have removed it between our open and our lock. Names are never reused.
		if _, err = os.Stat(path); err == nil {
			return &folder{path: path, lock: lock}, nil
		}
		err = errors.Join(err, lock.Unlock())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errTaken
	}
	return nil, err
}

func (f *folder) file(id BatchID) string { return filepath.Join(f.path, id.String()+batchSuffix) }

// batchIDs lists the folder's batches, and ignores any other file.
func (f *folder) batchIDs() ([]BatchID, error) {
	entries, err := os.ReadDir(f.path)
	var ids []BatchID
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), batchSuffix); ok && entry.Type().IsRegular() {
			if id, err := ParseBatchID(name); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids, err
}

// release removes the folder if it is empty, and unlocks it.
func (f *folder) release() error {
	err := os.Remove(f.path)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) { // ErrExist covers "not empty".
		err = nil
	}
	return errors.Join(err, f.lock.Unlock())
}

// syncPath makes a file's content, or a directory's entries, durable.
func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
