// Package shlinkpull reads the links, redirect rules and visits of a running Shlink, and writes them
// as files that an import takes. It needs Shlink 3.3 or later, and changes nothing there.
//
// A reading has a fixed end, so that new links and visits do not shift its pages. Each answer is kept
// in a folder as it arrives. A reading that was interrupted therefore asks only for what it lacks, and
// a later one only for the links and the newer visits. The key goes to no other address, and is not stored.
package shlinkpull

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// parallelRequests is low, since Shlink is still serving its visitors.
const parallelRequests = 4

// Options say what to read. All are required, and the functions must be safe for concurrent use.
type Options struct {
	Server *Server
	// Folder keeps the answers and the files. It is made if it is missing.
	Folder string
	// Progress is told how many of the "links", "links' rules" or "visits" have been read.
	Progress func(what string, done, total int64)
}

// A Pull holds all that has been read from one Shlink. It locks its folder until it is closed.
type Pull struct {
	// End is the last second that the reading covers, by Shlink's clock.
	End time.Time
	// Resumed means that an earlier run began the reading, and fixed its end.
	Resumed bool

	opts  Options
	lock  *flock.Flock
	links []*shortURL
	// listing has the answers about links and rules until a reading is complete. history has those about visits for good.
	listing, history *journal
	// remarks are about no single link.
	remarks []string
	unread  atomic.Int64
}

// Read reads all of Shlink that the key may see. After an error, call it again to go on.
func Read(ctx context.Context, opts Options) (*Pull, error) {
	p := &Pull{opts: opts, lock: flock.New(filepath.Join(opts.Folder, "lock"))}
	if err := p.read(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Pull) read(ctx context.Context) error {
	now, err := p.opts.Server.clock(ctx)
	if err != nil {
		return err
	}
	if err := p.open(); err != nil {
		return err
	}
	if p.End, p.Resumed = now, len(p.listing.ends) > 0; p.Resumed {
		p.End = p.listing.ends[0]
	} else if err := p.opts.Server.pause(ctx, time.Second, nil); err != nil { // Until it is over, the last second can get visits.
		return err
	}
	if err := errors.Join(p.listing.addEnd(p.End), p.history.addEnd(p.End)); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{p.readLinks, p.readRules, p.readVisits} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return p.listing.file.Truncate(0)
}

func (p *Pull) open() error {
	// The visits tell where people were, so the folder is its owner's alone.
	if err := os.MkdirAll(p.opts.Folder, 0o700); err != nil {
		return err
	}
	locked, err := p.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fmt.Errorf("another import is using the folder %s", p.opts.Folder)
	}
	if p.listing, err = openJournal(filepath.Join(p.opts.Folder, "links.journal")); err == nil {
		p.history, err = openJournal(filepath.Join(p.opts.Folder, "visits.journal"))
	}
	return err
}

// Close unlocks the folder.
func (p *Pull) Close() {
	for _, j := range []*journal{p.listing, p.history} {
		if j != nil {
			_ = j.file.Close() // An answer that is lost here is asked for again.
		}
	}
	_ = p.lock.Close()
}

// each reads something for a few links at a time, and stops at the first error.
func each(ctx context.Context, links []*shortURL, read func(context.Context, *shortURL) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, l := range links {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return read(running, l) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// counter returns a function that adds to what has been read, and reports it.
func (p *Pull) counter(what string, total int64) func(more int) {
	var done atomic.Int64
	return func(more int) { p.opts.Progress(what, min(done.Add(int64(more)), total), total) }
}

// Remarks says, a sentence at a time, what Shlink has that the files lack, and then what they change.
func (p *Pull) Remarks() []string {
	remarks, changes := slices.Clone(p.remarks), []string{}
	for _, l := range p.links {
		for _, remark := range l.remarks {
			remarks = append(remarks, l.ShortURL+": "+remark)
		}
		for _, change := range l.changes {
			changes = append(changes, l.ShortURL+": "+change)
		}
	}
	return append(remarks, changes...)
}
