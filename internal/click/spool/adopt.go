package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Adopt takes over the batches of every process that has stopped, including the file that it was still
// writing, and returns how many. They keep their ids. Each is moved by one rename, so a crash leaves
// it whole in one folder or the other. An error with one batch does not stop the others.
func (s *Spool) Adopt() (int, error) {
	s.adopting.Lock()
	defer s.adopting.Unlock()
	if s.closed { // Close sets it under adopting too.
		return 0, ErrClosed
	}

	s.mu.Lock()
	err := s.needFolder()
	s.mu.Unlock()
	if err != nil {
		return 0, fmt.Errorf("adopt spooled batches: %w", err)
	}
	siblings, err := os.ReadDir(s.root)
	total := 0
	for _, sibling := range siblings {
		path := filepath.Join(s.root, sibling.Name())
		if sibling.IsDir() && strings.HasPrefix(sibling.Name(), folderPrefix) && path != s.folder.path {
			adopted, folderErr := s.adoptFolder(path)
			total += adopted
			err = errors.Join(err, folderErr)
		}
	}
	if err != nil {
		return total, fmt.Errorf("adopt spooled batches: %w", err)
	}
	return total, nil
}

func (s *Spool) adoptFolder(path string) (int, error) {
	abandoned, err := lockFolder(path)
	if errors.Is(err, errTaken) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}

	ids, err := abandoned.batchIDs()
	adopted := 0
	for _, id := range ids {
		size, moveErr := moveBatch(abandoned.file(id), s.folder.file(id))
		err = errors.Join(err, moveErr)
		s.mu.Lock()
		if size > 0 && s.list(batch{id: id, size: size}) {
			s.size += size
			adopted++
		}
		s.mu.Unlock()
	}
	if adopted > 0 {
		err = errors.Join(err, syncPath(s.folder.path))
	}
	return adopted, errors.Join(err, abandoned.release())
}

// moveBatch returns the size of the file that it moved. It removes an empty one.
func moveBatch(from, to string) (int64, error) {
	info, err := os.Stat(from)
	if err != nil {
		return 0, err
	}
	if info.Size() == 0 {
		return 0, os.Remove(from)
	}
	// A killed process's last records may still be only in the kernel's memory.
	if err := syncPath(from); err != nil {
		return 0, err
	}
	if err := os.Rename(from, to); err != nil {
		return 0, err
	}
	return info.Size(), nil
}
