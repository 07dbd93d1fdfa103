package click

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hopline/internal/click/spool"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	// BatchBytes is the size at which the spool should seal a batch. That is about 100,000 clicks,
	// which fit in one task and one MongoDB document whatever their headers hold.
	BatchBytes = 2 << 20

	// flushEvery is how often buffered visits go to the spool, and so bounds what a killed server loses.
	flushEvery = 50 * time.Millisecond
	// idleEvery is how often the loops run while there are no visits. The statistics' "as of" time moves with them.
	idleEvery = 500 * time.Millisecond
	// bufferLimit is the most visits held in memory. It is reached only when the disk stalls for seconds.
	bufferLimit = 250_000
	// recordLimit is how many visits share a spool record, and are lost with it if it is damaged.
	recordLimit = 2048
	// storeTimeout bounds each call that the recorder's loops make to a store.
	storeTimeout = 5 * time.Second
)

// RecorderOptions holds a [Recorder]'s parts. All are required.
type RecorderOptions struct {
	// Spool is closed by the caller, after [Recorder.Close].
	Spool *spool.Spool
	Queue *queue.Queue
	Inbox *Inbox
	// Enricher is used when no worker can get a batch: the spool or Redis is full, or the server is stopping.
	Enricher *Enricher
	Now      func() time.Time
	Logger   *slog.Logger
}

// Recorder takes visits from the redirect, and keeps them until they are in the [Inbox].
type Recorder struct {
	RecorderOptions

	mu     sync.Mutex
	buffer []Visit

	// visited wakes the loop that flushes. That wakes the loops that empty the spool and the overflow.
	visited, spooled, overflowed *wake.Signal

	// Only flush uses these fields. Run calls it, and then Close, so they need no lock.
	spare    []Visit
	packer   visitPacker
	spooling mongodb.Outage
	dropping bool

	shipper           *shipper
	flushedAt         atomic.Int64
	recorded, dropped atomic.Int64
}

// NewRecorder does no I/O.
func NewRecorder(opts RecorderOptions) *Recorder {
	r := &Recorder{RecorderOptions: opts, visited: wake.NewSignal(), spooled: wake.NewSignal(), overflowed: wake.NewSignal()}
	r.packer.salts = &salts{shared: opts.Inbox.salts, byDay: map[int64]salt{}}
	r.spooling = mongodb.Outage{Log: opts.Logger, Began: "the spool takes no clicks, so they go from memory to MongoDB", Ended: "the spool takes clicks again"}
	r.flushedAt.Store(opts.Now().UnixMilli())
	r.shipper = newShipper(opts, func() time.Time { return time.UnixMilli(r.flushedAt.Load()) })
	return r
}

// Record buffers a visit. It never waits for a disk or a store.
func (r *Recorder) Record(v Visit) {
	r.mu.Lock()
	if len(r.buffer) == 0 {
		r.visited.Wake()
	}
	if len(r.buffer) < bufferLimit {
		r.buffer = append(r.buffer, v)
	} else {
		r.dropped.Add(1)
	}
	r.mu.Unlock()
}

// Counts returns how many visits were recorded, and how many were dropped because there was no room.
func (r *Recorder) Counts() (recorded, dropped int64) { return r.recorded.Load(), r.dropped.Load() }

// Run spools and ships visits until ctx ends. Start it once the database is migrated.
func (r *Recorder) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { r.repeat(ctx, "fetch visitor salts", wake.NewSignal(), time.Second, r.refreshSalts) })
	loops.Go(func() { r.repeat(ctx, "ship clicks", r.spooled, flushEvery, r.ship) })
	loops.Go(func() { r.repeat(ctx, "store clicks from memory", r.overflowed, flushEvery, r.shipper.storeOverflow) })
	loops.Go(func() { r.repeat(ctx, "report click progress", wake.NewSignal(), reportEvery, r.shipper.report) })
	for r.visited.Wait(ctx, flushEvery, idleEvery) == nil {
		r.flush()
	}
	loops.Wait()
}

// Close stores the remaining clicks directly in MongoDB, because a container's disk may be deleted
// when it stops. Call it after the last [Recorder.Record], once [Recorder.Run] has returned.
// After an error the clicks that are in the spool stay there, for the next process to adopt.
func (r *Recorder) Close(ctx context.Context) error {
	r.flush()
	lost := r.shipper.storeOverflow(ctx)
	if lost != nil {
		lost = fmt.Errorf("the clicks that the spool did not take are lost: %w", lost)
	}
	if err := r.shipper.drain(ctx); err != nil {
		return errors.Join(lost, fmt.Errorf("clicks stay in the spool until the next start: %w", err))
	}
	return lost
}

// ship keeps its loop at full rate for as long as the spool has batches.
func (r *Recorder) ship(ctx context.Context) error {
	if len(r.shipper.batches()) > 0 {
		r.spooled.Wake()
	}
	return r.shipper.step(ctx)
}

func (r *Recorder) refreshSalts(ctx context.Context) error {
	return r.packer.salts.refresh(ctx, r.Now())
}

func (r *Recorder) flush() {
	now := r.Now()
	r.mu.Lock()
	visits := r.buffer
	r.buffer = r.spare
	r.mu.Unlock()

	for some := range slices.Chunk(visits, recordLimit) {
		err := r.spoolRecord(r.packer.pack(some))
		if err == nil {
			r.recorded.Add(int64(len(some)))
		} else {
			r.dropped.Add(int64(len(some)))
		}
		if err != nil && !r.dropping {
			r.Logger.Error("clicks are being dropped", "error", err)
		} else if err == nil && r.dropping {
			r.Logger.Warn("clicks are being recorded again", "dropped", r.dropped.Load())
		}
		r.dropping = err != nil
	}
	clear(visits)
	r.spare = visits[:0]
	r.flushedAt.Store(now.UnixMilli())
}

// spoolRecord appends a record to the spool, or holds it in memory if the spool refuses it.
func (r *Recorder) spoolRecord(record []byte) error {
	err := r.Spool.Append(record)
	r.spooling.Report(context.Background(), err)
	if err != nil && r.shipper.overflow.add(record) {
		r.overflowed.Wake()
		return nil
	}
	r.spooled.Wake()
	return err
}

// repeat runs step until ctx ends.
func (r *Recorder) repeat(ctx context.Context, what string, work *wake.Signal, every time.Duration, step func(context.Context) error) {
	outage := mongodb.Outage{Log: r.Logger, Began: "cannot " + what + " for now", Ended: "can " + what + " again"}
	for {
		bounded, cancel := context.WithTimeout(ctx, storeTimeout)
		err := step(bounded)
		cancel()
		outage.Report(ctx, err)

		wait := every
		if err != nil {
			wait = max(every, 500*time.Millisecond)
		}
		if work.Wait(ctx, wait, idleEvery) != nil {
			return
		}
	}
}
