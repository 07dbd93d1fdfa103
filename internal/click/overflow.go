package click

import (
	"slices"
	"sync"
	"time"

	"hopline/internal/click/spool"
)

// overflowBytes bounds the memory of the records that the spool has refused.
const overflowBytes = 32 << 20

// overflow holds in memory the records that the spool has refused, until the inbox has them. A batch gets
// no more records once drain has begun to store it, so storing it again under its id is harmless.
type overflow struct {
	newID func() spool.BatchID
	limit int

	mu      sync.Mutex
	batches []batch
	size    int
	// open is the size of the last batch while it accepts records, and otherwise zero.
	open int
}

// add appends the record, and reports whether there was room for it.
func (o *overflow) add(record []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size+len(record) > o.limit {
		return false
	}
	if o.open == 0 || o.open >= BatchBytes {
		o.batches, o.open = append(o.batches, batch{ID: o.newID()}), 0
	}
	last := &o.batches[len(o.batches)-1]
	last.Records = append(last.Records, record)
	o.size, o.open = o.size+len(record), o.open+len(record)
	return true
}

// drain calls store for each batch that is there now, oldest first, and removes those that it has stored.
// Only one goroutine may call it.
func (o *overflow) drain(store func(batch) error) error {
	o.mu.Lock()
	waiting := len(o.batches)
	o.mu.Unlock()
	for range waiting {
		if err := store(o.sealOldest()); err != nil {
			return err
		}
		o.removeOldest()
	}
	return nil
}

func (o *overflow) sealOldest() batch {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.batches) == 1 {
		o.open = 0
	}
	return o.batches[0]
}

func (o *overflow) removeOldest() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, record := range o.batches[0].Records {
		o.size -= len(record)
	}
	o.batches = slices.Delete(o.batches, 0, 1)
}

// since returns when the oldest batch was begun, if there is one.
func (o *overflow) since() (time.Time, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.batches) == 0 {
		return time.Time{}, false
	}
	return o.batches[0].ID.Time(), true
}
