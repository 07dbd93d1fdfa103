package cache

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/visit"
)

const (
	pageSize    = 1000
	pageTimeout = 2 * time.Second
	// maxBacklog is about as many changes as can be applied in a second. Past it, emptying a
	// cache is the quicker way to make it right.
	maxBacklog = 30_000
)

// errCannotCatchUp means that the changes since a time are too many to apply, or are unknown
// because MongoDB's clock has gone back.
var errCannotCatchUp = errors.New("cannot catch up with the changes to links")

// feed reads the changes to links, by MongoDB's clock.
type feed struct {
	source     Source
	maxBacklog int
}

func (f feed) now(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	now, err := f.source.DatabaseTime(ctx)
	if err != nil {
		return time.Time{}, fmt.Errorf("read MongoDB's clock: %w", err)
	}
	return now, nil
}

// read passes each page of the changes since last minus overlap to apply. It returns the time that
// the next read should pass as last.
func (f feed) read(ctx context.Context, last time.Time, overlap time.Duration, apply func(context.Context, []visit.Change) error) (time.Time, error) {
	since := last.Add(-overlap)
	page, err := f.page(ctx, since, "")
	if err != nil {
		return time.Time{}, err
	}
	began, backlog := page.Now, 0
	if began.Before(since) {
		return time.Time{}, errCannotCatchUp
	}
	for len(page.Changes) > 0 {
		newest := page.Changes[len(page.Changes)-1]
		if newest.At.After(last) {
			backlog += len(page.Changes)
		}
		if backlog > f.maxBacklog {
			return time.Time{}, errCannotCatchUp
		}
		if err := apply(ctx, page.Changes); err != nil {
			return time.Time{}, err
		}
		if !page.More {
			break
		}
		if page, err = f.page(ctx, newest.At, newest.ID); err != nil {
			return time.Time{}, err
		}
	}
	return began, nil
}

func (f feed) page(ctx context.Context, since time.Time, after link.ID) (visit.ChangePage, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	page, err := f.source.Changes(ctx, since, after, pageSize)
	if err != nil {
		return visit.ChangePage{}, fmt.Errorf("read the changes to links: %w", err)
	}
	return page, nil
}
