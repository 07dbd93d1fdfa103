package spool

import (
	"errors"
	"fmt"
	"time"
)

// flushInterval leaves the other half of the promised 500 ms to the disk.
const flushInterval = 250 * time.Millisecond

// Seal turns the open file, if it has records, into a batch. When it returns, every record appended
// before the call is in a listed batch. If the disk refuses the fsync, Seal says so and lists the
// batch all the same: its records are then safest sent on at once.
func (s *Spool) Seal() error {
	s.mu.Lock()
	s.retireOpen()
	s.mu.Unlock()
	return s.flush()
}

// retireOpen ends the open file, for the next flush to seal. The caller holds mu.
func (s *Spool) retireOpen() {
	if s.open != nil {
		s.sealing = append(s.sealing, s.open)
		s.open = nil
	}
}

func (s *Spool) flushUntilStopped() {
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-ticker.C:
		case <-s.wake:
		}
		if err := s.flush(); err != nil {
			s.options.Logger.Error("spooled records may not survive a power cut", "error", err)
		}
	}
}

// flush makes all that has been appended durable, and lists the retired files.
func (s *Spool) flush() error {
	s.flushing.Lock()
	defer s.flushing.Unlock()

	s.mu.Lock()
	retired, open := s.sealing, s.open
	s.sealing = nil
	s.mu.Unlock()

	var err error
	for _, segment := range retired {
		err = errors.Join(err, segment.sync(), segment.file.Close())
		s.mu.Lock()
		s.list(batch{id: segment.id, size: segment.size})
		s.mu.Unlock()
	}
	if open != nil {
		err = errors.Join(err, open.sync())
	}
	if err != nil {
		return fmt.Errorf("flush the spool: %w", err)
	}
	return nil
}
