package spool

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
)

// segment is a batch's file while it is being written. One append and one sync may run at once.
type segment struct {
	id        BatchID
	file      *os.File
	size      int64       // the bytes of its whole records
	dirty     atomic.Bool // written since the last sync
	dirSynced bool        // its entry in the folder is durable
}

func createSegment(in *folder, id BatchID) (*segment, error) {
	file, err := os.OpenFile(in.file(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &segment{id: id, file: file}, nil
}

// append writes at the end of the last whole record, so that the remains of a failed write are
// overwritten even if truncating them failed.
func (s *segment) append(record []byte) error {
	frame := encodeRecord(s.id, record)
	if _, err := s.file.WriteAt(frame, s.size); err != nil {
		return errors.Join(err, s.file.Truncate(s.size))
	}
	s.size += int64(len(frame))
	s.dirty.Store(true)
	return nil
}

func (s *segment) sync() error {
	if !s.dirty.Swap(false) {
		return nil
	}
	err := s.file.Sync()
	if err == nil && !s.dirSynced {
		err = syncPath(filepath.Dir(s.file.Name()))
		s.dirSynced = err == nil
	}
	if err != nil {
		s.dirty.Store(true)
	}
	return err
}

func (s *segment) discard() error {
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}
