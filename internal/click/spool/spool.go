// Package spool keeps opaque records on disk, in batches, until their owner has stored them elsewhere.
//
// A record survives the death of its process once Append returns, and a power cut half a second
// later. A batch is one file, named by its id from the start, so a record never changes batch and
// nothing is copied or rewritten. Sealing a batch ends its file and makes it available to Read.
//
// Each process locks a folder of its own. The files in an unlocked folder were left by a process
// that has stopped, and another process adopts them: it moves them into its own folder.
// When the disk or the spool is full, Append fails and what is already there stays intact.
package spool

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

var (
	// ErrFull means that a record would take the spool past [Options.MaxBytes].
	ErrFull = errors.New("the spool is full")
	// ErrClosed means that the spool was used after Close.
	ErrClosed = errors.New("the spool is closed")
)

// Options are a spool's settings. A zero field takes its default.
type Options struct {
	// MaxBytes caps this process's share of the disk. Adoption may exceed it. The default is 1 GiB.
	MaxBytes int64
	// BatchBytes is the size at which the open file is sealed. The default is 4 MiB.
	BatchBytes int64
	// Now dates the batches. The default is the system's clock.
	Now func() time.Time
	// Logger gets the errors of background work, which have no caller.
	Logger *slog.Logger
}

// Spool is one process's records. It is safe for concurrent use.
type Spool struct {
	options Options
	root    string

	wake       chan struct{}
	stop       chan struct{}
	background sync.WaitGroup

	// The locks are taken in this order. Append takes only mu, which is never held while records are synced.
	adopting sync.Mutex
	flushing sync.Mutex
	mu       sync.Mutex

	folder  *folder // nil while the disk has had no room for it
	ids     idSource
	open    *segment   // nil while it would have no records
	sealing []*segment // complete, but not yet durable
	batches []batch    // sorted by id
	size    int64
	closed  bool
}

type batch struct {
	id   BatchID
	size int64
}

// Open makes and locks a folder under root, and adopts the batches that stopped processes left there.
// On a full disk it still succeeds, and the spool does both once there is room.
func Open(root string, options Options) (*Spool, error) {
	options.MaxBytes = cmp.Or(options.MaxBytes, 1<<30)
	options.BatchBytes = cmp.Or(options.BatchBytes, 4<<20)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}

	s := &Spool{options: options, root: root, ids: newIDSource(), wake: make(chan struct{}, 1), stop: make(chan struct{})}
	if err := s.needFolder(); err != nil && !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
		return nil, fmt.Errorf("open the spool in %s: %w", root, err)
	}
	// A batch that cannot be adopted stays where it is. That must not stop new records from being spooled.
	if _, err := s.Adopt(); err != nil {
		options.Logger.Warn("left some spooled batches unadopted", "error", err)
	}
	s.background.Go(s.flushUntilStopped)
	return s, nil
}

// needFolder makes the spool's folder unless it has one. The caller holds mu.
func (s *Spool) needFolder() (err error) {
	if s.folder == nil {
		s.folder, err = makeFolder(s.root)
	}
	return err
}

// NewID returns an id that no batch of any spool has, for records that are kept elsewhere.
func (s *Spool) NewID() BatchID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ids.next(s.options.Now())
}

// Append writes a record, without waiting for it to be synced. After an error the record is not in
// the spool, and later records are unharmed.
func (s *Spool) Append(record []byte) error {
	size := int64(headerBytes + len(record))
	if size > math.MaxUint32 {
		return fmt.Errorf("a record of %d bytes is too long for the spool", len(record))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return ErrClosed
	case s.size+size > s.options.MaxBytes:
		return ErrFull
	}

	if err := s.write(record); err != nil {
		return fmt.Errorf("append to the spool: %w", err)
	}
	s.size += size
	if s.open.size >= s.options.BatchBytes {
		s.retireOpen()
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return nil
}

func (s *Spool) write(record []byte) (err error) {
	if err := s.needFolder(); err != nil {
		return err
	}
	if s.open == nil {
		if s.open, err = createSegment(s.folder, s.ids.next(s.options.Now())); err != nil {
			return err
		}
	}
	if err = s.open.append(record); err != nil && s.open.size == 0 {
		err = errors.Join(err, s.open.discard())
		s.open = nil
	}
	return err
}

// Batches lists the sealed batches, oldest first.
func (s *Spool) Batches() []BatchID {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := make([]BatchID, len(s.batches))
	for i, b := range s.batches {
		ids[i] = b.id
	}
	return ids
}

// Read returns a sealed batch's intact records in order, and the number of damaged parts of its file,
// each of which held at least one record. The error is [fs.ErrNotExist] for a batch that is not here,
// and [ErrVersion] for one that a later release wrote.
func (s *Spool) Read(id BatchID) (records [][]byte, damaged int, err error) {
	if !s.listed(id) {
		return nil, 0, fmt.Errorf("read batch %s: %w", id, fs.ErrNotExist)
	}
	data, err := os.ReadFile(s.folder.file(id))
	if err == nil {
		records, damaged, err = decodeRecords(id, data)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("read batch %s: %w", id, err)
	}
	return records, damaged, nil
}

// Remove deletes a sealed batch; one that is not here is no error. After a power cut the batch may
// come back, with the same id and records.
func (s *Spool) Remove(id BatchID) error {
	if !s.listed(id) {
		return nil
	}
	if err := os.Remove(s.folder.file(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("remove batch %s: %w", id, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := s.find(id); found {
		s.size -= s.batches[i].size
		s.batches = slices.Delete(s.batches, i, i+1)
	}
	return nil
}

// Size is the number of bytes on disk, sealed or not.
func (s *Spool) Size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size
}

// Close seals the open file and leaves the batches for another process to adopt.
// It removes the folder if there are none. A second call does nothing.
func (s *Spool) Close() error {
	s.adopting.Lock()
	defer s.adopting.Unlock()
	s.mu.Lock()
	again := s.closed
	s.closed = true
	s.mu.Unlock()
	if again {
		return nil
	}
	close(s.stop)
	s.background.Wait()
	if s.folder == nil {
		return nil
	}
	if err := errors.Join(s.Seal(), s.folder.release()); err != nil {
		return fmt.Errorf("close the spool: %w", err)
	}
	return nil
}

func (s *Spool) listed(id BatchID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.find(id)
	return found
}

// list adds a batch and reports whether it is new. The caller holds mu.
func (s *Spool) list(b batch) bool {
	i, found := s.find(b.id)
	if !found {
		s.batches = slices.Insert(s.batches, i, b)
	}
	return !found
}

// find returns where id is or belongs. The caller holds mu.
func (s *Spool) find(id BatchID) (int, bool) {
	return slices.BinarySearchFunc(s.batches, id, func(b batch, id BatchID) int { return slices.Compare(b.id[:], id[:]) })
}
