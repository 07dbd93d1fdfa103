package spool

import (
	"errors"
	"fmt"
	"time"
)

// flushInterval is half of the 500 ms within which a record is durable. The fsync may take the other half.
const flushInterval = 250 * time.Millisecond

// Seal turns the open file, if it has records, into a batch. When it returns, every record appended
// before the call is in a listed batch. If the fsync fails, Seal returns the error but still lists
// the batch, because the safest thing for its records is then to be sent on at once.
func (s *Spool) Seal() error {
	s.mu.Lock()
	s.retireOpen()
	s.mu.Unlock()
	return s.flush()
}

// retireOpen stops appending to the open file, which the next flush seals. The caller holds mu.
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

// flush syncs everything that has been appended, and lists the retired files as batches.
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
