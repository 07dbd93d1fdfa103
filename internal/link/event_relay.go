package link

import (
	"context"
	"errors"
	"slices"
	"time"

	"hopline/internal/database"
	"hopline/internal/outbox"
	"hopline/internal/queue"
)

// RelayJob returns the job "link-events". It moves the events that wait in links to their
// histories, and hands them to the consumers.
func (s *Store) RelayJob(consumers ...Consumer) queue.Job {
	deliver := func(ctx context.Context, docs []*document) error {
		if err := errors.Join(s.record(ctx, docs), s.recordErasures(ctx, docs)); err != nil {
			return err
		}
		var events []Event
		for _, d := range docs {
			events = append(events, d.events(s.home)...)
		}
		for _, consume := range consumers {
			if err := consume(ctx, events); err != nil {
				return err
			}
		}
		return nil
	}
	return queue.Periodic("link-events", time.Second, func(ctx context.Context) error {
		// The lease is a journaled write, which an idle installation should not make each second.
		if waiting, err := outbox.Waiting(ctx, s.links); err != nil || !waiting {
			return err
		}
		return database.WithLease(ctx, s.links.Database(), "link-events", func(ctx context.Context) error {
			for {
				// Nobody must hear of a write that a failover could take back.
				if n, err := outbox.Relay(ctx, s.durable, deliver); err != nil || n == 0 {
					return err
				}
				if err := database.Pause(ctx, sweepPause); err != nil {
					return err
				}
			}
		})
	})
}

// events returns what waits in d's outbox, oldest first.
func (d *document) events(home home) []Event {
	var events []Event
	for i, e := range d.Outbox.Events {
		if slices.Contains(e.Kinds, eventErased) {
			continue
		}
		state := d.snapshot()
		if i+1 < len(d.Outbox.Events) {
			state = *d.Outbox.Events[i+1].Before
		} else if d.erased() {
			state = *e.Before
		}
		link := d.as(state, e.Revision, home)
		urls := make([]string, len(link.Codes))
		for n, code := range link.Codes {
			urls[n] = home.shortURL(d.ID.Host(), code)
		}
		for _, kind := range e.Kinds {
			event := Event{Kind: kind, At: e.At, By: e.By, Link: link, ShortURLs: urls, Quiet: e.Quiet}
			if kind == EventUpdated {
				event.Fields = e.Fields
			}
			events = append(events, event)
		}
	}
	return events
}
