package store

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const eventsAtOnce = 500

// RelayJob returns the job "link-events". It moves the events that wait in links to their
// histories, and hands them to the consumers.
func (s *Store) RelayJob(consumers ...link.Consumer) queue.Job {
	deliver := func(ctx context.Context, docs []*Document) error {
		if err := errors.Join(s.record(ctx, docs), s.recordMoves(ctx, docs), s.recordErasures(ctx, docs)); err != nil {
			return err
		}
		// Small entries can stand for large links, so the consumers get a bounded number at a time.
		var events []link.Event
		for _, d := range docs {
			for event := range d.events(s.Home) {
				if len(events) == eventsAtOnce {
					if err := consumeAll(ctx, consumers, events); err != nil {
						return err
					}
					events = nil
				}
				events = append(events, event)
			}
		}
		return consumeAll(ctx, consumers, events)
	}
	return queue.Periodic("link-events", time.Second, func(ctx context.Context) error {
		// The lease is a journaled write, which an idle installation should not make each second.
		if waiting, err := outbox.Waiting(ctx, s.Collection); err != nil || !waiting {
			return err
		}
		return mongodb.WithLease(ctx, s.Collection.Database(), "link-events", func(ctx context.Context) error {
			for {
				// Nobody must hear of a write that a failover could take back.
				if n, err := outbox.Relay(ctx, s.Durable, deliver); err != nil || n == 0 {
					return err
				}
				if err := mongodb.Pause(ctx, SweepPause); err != nil {
					return err
				}
			}
		})
	}, Writes)
}

func consumeAll(ctx context.Context, consumers []link.Consumer, events []link.Event) error {
	for _, consume := range consumers {
		if err := consume(ctx, events); err != nil {
			return err
		}
	}
	return nil
}

// events yields what waits in d's outbox, oldest first.
func (d *Document) events(home Home) iter.Seq[link.Event] {
	after, state := make([]Snapshot, len(d.Outbox.Events)), d.Snapshot()
	for i, e := range slices.Backward(d.Outbox.Events) {
		if after[i] = state; e.Before != nil {
			state = e.undo(state)
		}
		if d.erased() && i == len(after)-1 {
			after[i] = state
		}
	}
	owners := d.ownersAfterEvents()
	return func(yield func(link.Event) bool) {
		for i, e := range d.Outbox.Events {
			if slices.Contains(e.Kinds, link.EventErased) {
				continue
			}
			made := d.AsOf(after[i], e.Revision, home)
			made.Workspace = owners[i]
			urls := make([]string, len(made.Codes))
			for n, code := range made.Codes {
				urls[n] = home.ShortURL(d.ID.Host(), code)
			}
			for _, kind := range e.Kinds {
				event := link.Event{Kind: kind, At: e.At, By: e.By, Link: made, ShortURLs: urls, Quiet: e.Quiet}
				if kind == link.EventUpdated && e.Before != nil {
					event.Fields, event.FormerTags = e.Fields, e.undo(after[i]).Settings.Tags
				}
				if !yield(event) {
					return
				}
			}
		}
	}
}

// Writes selects every create, edit and delete of a link. It leaves out the writes that keep the
// revision, such as a copy of the link's click totals.
var Writes = wake.Topic{Collection: LinksName, Field: "revision"}
