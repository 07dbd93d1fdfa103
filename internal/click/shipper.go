package click

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"hopline/internal/click/spool"
	"hopline/internal/platform/queue"
)

const (
	// maxInFlight is how many batches are sent at once. It is small so that batches grow under load,
	// which makes each click cheaper.
	maxInFlight = 4
	sealEvery   = 500 * time.Millisecond
	// firstTimeout is how long a batch may take to reach the inbox before it is sent again. It doubles each time.
	firstTimeout, longestTimeout = 4 * time.Second, 32 * time.Second
	adoptEvery                   = 5 * time.Second
	// recordDelay is the longest that a visit takes from reading the clock to reaching the spool.
	recordDelay = time.Second + 2*flushEvery
)

// shipper sends the spool's batches to the workers until the inbox has them. When the spool or Redis
// is full, it enriches the clicks and stores them in the inbox itself.
type shipper struct {
	RecorderOptions
	server    string
	flushedAt func() time.Time

	overflow            *overflow
	attempts            map[spool.BatchID]*sendAttempt
	sealedAt, adoptedAt time.Time

	// unreadable holds the batches that could not be read. They stay on disk for another process, and are skipped.
	unreadable map[spool.BatchID]bool

	// Every visit before sealedThrough is in a batch, and every one before storedThrough in the inbox.
	sealedThrough time.Time
	storedThrough atomic.Int64
}

// sendAttempt is the latest attempt to send a batch.
type sendAttempt struct {
	task    string
	number  int
	timeout time.Duration
	due     time.Time
}

func newShipper(opts RecorderOptions, flushedAt func() time.Time) *shipper {
	s := &shipper{
		RecorderOptions: opts, server: rand.Text(), flushedAt: flushedAt, sealedThrough: flushedAt(),
		attempts: map[spool.BatchID]*sendAttempt{}, unreadable: map[spool.BatchID]bool{},
		overflow: &overflow{newID: opts.Spool.NewID, limit: overflowBytes},
	}
	s.updateProgress()
	return s
}

func (s *shipper) batches() []spool.BatchID {
	return slices.DeleteFunc(s.Spool.Batches(), func(id spool.BatchID) bool { return s.unreadable[id] })
}

// updateProgress moves storedThrough to just before the oldest batch that waits. That may be far back,
// if the batch was adopted from a server that stopped long ago.
func (s *shipper) updateProgress() {
	through := s.sealedThrough.UnixMilli()
	if batches := s.batches(); len(batches) > 0 {
		through = min(through, batches[0].Time().Add(-recordDelay).UnixMilli())
	}
	if since, waiting := s.overflow.since(); waiting {
		through = min(through, since.Add(-recordDelay).UnixMilli())
	}
	s.storedThrough.Store(through)
}

func (s *shipper) step(ctx context.Context) error {
	if err := s.seal(); err != nil {
		return err
	}
	if time.Since(s.adoptedAt) >= adoptEvery {
		s.adoptedAt = time.Now()
		if _, err := s.Spool.Adopt(); err != nil {
			s.Logger.Warn("cannot adopt a stopped server's clicks", "error", err)
		}
	}

	defer s.updateProgress()
	batches := s.batches()
	batches = batches[:min(len(batches), maxInFlight)]
	// The inbox is asked before anything is sent, which also keeps batches out of Redis while MongoDB is down.
	stored, err := s.Inbox.has(ctx, batches)
	if err != nil {
		return err
	}
	for _, id := range batches {
		if stored[id] {
			err = errors.Join(err, s.acknowledge(id))
		} else {
			err = errors.Join(err, s.send(ctx, id))
		}
	}
	return err
}

func (s *shipper) seal() error {
	if time.Since(s.sealedAt) < sealEvery || len(s.batches()) >= maxInFlight {
		return nil
	}
	through := s.flushedAt().Add(-recordDelay)
	if err := s.Spool.Seal(); err != nil {
		return fmt.Errorf("seal a batch: %w", err)
	}
	if s.sealedThrough = through; len(s.batches()) > 0 {
		s.sealedAt = time.Now()
	}
	return nil
}

func (s *shipper) acknowledge(id spool.BatchID) error {
	if err := s.Spool.Remove(id); err != nil {
		return fmt.Errorf("remove a stored batch: %w", err)
	}
	delete(s.attempts, id)
	return nil
}

// send enqueues the batch, unless its last task has not timed out or is still in the queue. Sending again
// does not depend on asynq recovering a killed worker's task, or on Redis keeping one.
func (s *shipper) send(ctx context.Context, id spool.BatchID) error {
	next := sendAttempt{timeout: firstTimeout}
	if last := s.attempts[id]; last != nil {
		if time.Now().Before(last.due) {
			return nil
		}
		waiting, err := s.Queue.Waiting(JobName, last.task)
		if err != nil {
			return err
		}
		// No worker gets a task while Redis is full, and this task may be what fills it, so it is withdrawn.
		if waiting && (!s.Queue.Full(ctx) || s.Queue.Withdraw(JobName, last.task) != nil) {
			last.due = time.Now().Add(firstTimeout)
			return nil
		}
		next = sendAttempt{number: last.number + 1, timeout: min(2*last.timeout, longestTimeout)}
	}

	b, err := s.read(id)
	if err != nil {
		return err
	}
	payload, err := b.payload()
	if err != nil {
		return err
	}
	next.task, next.due = fmt.Sprintf("%s-%d", id, next.number), time.Now().Add(next.timeout)
	if err = s.Queue.Enqueue(ctx, JobName, next.task, payload); errors.Is(err, queue.ErrFull) {
		err = s.Enricher.enrichAndStore(ctx, b, s.Inbox)
	}
	if err != nil {
		return err
	}
	s.attempts[id] = &next
	return nil
}

func (s *shipper) read(id spool.BatchID) (batch, error) {
	records, damaged, err := s.Spool.Read(id)
	if errors.Is(err, fs.ErrNotExist) {
		// The batch is sent empty. Otherwise the inbox would never have it, and it would hold up later ones.
		s.Logger.Error("a spool file has been deleted, and its clicks are lost", "batch", id)
	} else if err != nil {
		s.unreadable[id] = true
		s.Logger.Error("a spool file cannot be read, and waits for the next start", "batch", id, "error", err)
		return batch{}, fmt.Errorf("read batch %s: %w", id, err)
	}
	if damaged > 0 {
		s.Logger.Error("a spool file is damaged, and some of its clicks are lost", "batch", id, "damagedRecords", damaged)
	}
	return batch{ID: id, Records: records}, nil
}

func (s *shipper) storeOverflow(ctx context.Context) error {
	return s.overflow.drain(func(b batch) error { return s.Enricher.enrichAndStore(ctx, b, s.Inbox) })
}

func (s *shipper) report(ctx context.Context) error {
	return s.Inbox.report(ctx, s.server, time.UnixMilli(s.storedThrough.Load()))
}

// drain enriches and stores every remaining batch without a worker.
func (s *shipper) drain(ctx context.Context) error {
	if err := s.Spool.Seal(); err != nil {
		return fmt.Errorf("seal a batch: %w", err)
	}
	var unread error
	for _, id := range s.Spool.Batches() {
		b, err := s.read(id)
		if err != nil {
			unread = errors.Join(unread, err)
			continue
		}
		if err := s.Enricher.enrichAndStore(ctx, b, s.Inbox); err != nil {
			return err
		}
		if err := s.acknowledge(id); err != nil {
			return err
		}
	}
	s.Inbox.unregister(ctx, s.server)
	return unread
}
