package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Version is a link as one write left it.
type Version struct {
	// Revision names the version. A write that changed nothing of note leaves a gap in the numbers.
	Revision int64
	Kinds    []link.EventKind
	At       time.Time
	By       link.Actor
	// Fields names what an [link.EventUpdated] changed, as the API does.
	Fields []string
	Link   *link.Link
}

// pastEntry is an entry in the history.
type pastEntry struct {
	ID    string  `bson:"_id"`
	Link  link.ID `bson:"link"`
	Entry Entry   `bson:",inline"`
}

// Versions returns up to limit of d's versions below a revision, newest first.
func (s *Store) Versions(ctx context.Context, d *Document, below int64, limit int) ([]Version, error) {
	if below <= 1 {
		return nil, nil
	}
	state, err := s.stateAt(ctx, d, below-1)
	if err != nil {
		return nil, err
	}
	if below <= d.Revision {
		// This version may share nothing with the link as it is now.
		if err := admission.UseMemoryForStored(ctx, state.Settings.Size()); err != nil {
			return nil, err
		}
	}
	waiting, relayed := d.waitingEdits()
	entries := slices.DeleteFunc(waiting, func(e Entry) bool { return e.Revision >= below })
	slices.Reverse(entries)
	err = mongodb.EachWithRaw(ctx, s.history, bson.M{"link": d.ID, "revision": bson.M{"$lte": min(below-1, relayed)}}, func(e *Entry, raw bson.Raw) error {
		entries = append(entries, *e)
		return admission.UseMemoryForStored(ctx, len(raw))
	}, options.Find().SetHint(byRevision).SetSort(mongodb.Keys("-revision")).SetLimit(int64(limit)))
	if err != nil {
		return nil, err
	}

	var versions []Version
	for _, e := range entries[:min(len(entries), limit)] {
		versions = append(versions, Version{e.Revision, e.Kinds, e.At, e.By, e.Fields, d.AsOf(state, e.Revision, s.Home)})
		state = e.undo(state)
	}
	if len(versions) < limit {
		versions = append(versions, Version{Revision: 1, Kinds: []link.EventKind{link.EventCreated}, At: d.CreatedAt.Time(), By: d.CreatedBy, Link: d.AsOf(state, 1, s.Home)})
	}
	return versions, nil
}

// AsCreated returns a link as it was before any change.
func (s *Store) AsCreated(ctx context.Context, workspace auth.WorkspaceID, id link.ID) (*link.Link, error) {
	d, first, err := s.FindVersion(ctx, workspace, id, 1)
	if err != nil {
		return nil, err
	}
	d.Spent = 0
	return d.AsOf(first, 1, s.Home), nil
}

// FindVersion returns a live link, and what it was at a revision.
func (s *Store) FindVersion(ctx context.Context, workspace auth.WorkspaceID, id link.ID, revision int64) (*Document, Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.FindLive(ctx, workspace, id, nil)
	if err != nil {
		return nil, Snapshot{}, err
	}
	if revision < 1 || revision > d.Revision {
		return nil, Snapshot{}, fault.New(fault.NotFound, "The link has no revision %d. Take one from its history.", revision).On("revision")
	}
	was, err := s.stateAt(ctx, d, revision)
	return d, was, err
}

// stateAt returns what d was at a revision, which the first entry after that holds but for the fields that it omits.
// It reads one entry for each of those, however many edits have followed.
func (s *Store) stateAt(ctx context.Context, d *Document, revision int64) (Snapshot, error) {
	waiting, relayed := d.waitingEdits()
	state := d.Snapshot()
	for _, e := range slices.Backward(waiting) {
		if e.Revision > revision {
			state = e.undo(state)
		}
	}
	if revision >= relayed {
		return state, nil
	}
	later := bson.M{"link": d.ID, "revision": bson.M{"$gt": revision, "$lte": relayed}}
	first, err := s.firstEntry(ctx, later, byRevision)
	if first == nil {
		return state, err
	}
	for _, name := range first.Omitted {
		later["fields"] = name
		changed, err := s.firstEntry(ctx, later, byField)
		if err != nil {
			return Snapshot{}, err
		}
		if changed != nil {
			state = state.with(*changed.Before, name)
		}
	}
	return first.undo(state), nil
}

// waitingEdits returns the entries in d's outbox but for a creation, and the revision up to which
// the history is sure to have the others. It may by now have later ones too, which d knows nothing of.
func (d *Document) waitingEdits() (waiting []Entry, relayed int64) {
	waiting = slices.DeleteFunc(slices.Clone(d.Outbox.Events), func(e Entry) bool { return e.Before == nil })
	if len(waiting) == 0 {
		return nil, d.Revision
	}
	return waiting, waiting[0].Revision - 1
}

// firstEntry returns the history's earliest match, or nil.
func (s *Store) firstEntry(ctx context.Context, filter bson.M, index string) (*Entry, error) {
	return mongodb.FindOne[*Entry](ctx, s.history, filter, nil, options.FindOne().SetHint(index).SetSort(mongodb.Keys("revision")))
}

// record adds the links' waiting entries to their histories, and erases the histories of erased ones.
func (s *Store) record(ctx context.Context, docs []*Document) error {
	var entries []pastEntry
	var erased []link.ID
	for _, d := range docs {
		if d.erased() {
			erased = append(erased, d.ID)
			continue
		}
		waiting, _ := d.waitingEdits()
		for _, e := range waiting {
			entries = append(entries, pastEntry{fmt.Sprintf("%s %d", d.ID, e.Revision), d.ID, e})
		}
	}
	if len(entries) > 0 {
		_, err := s.history.InsertMany(ctx, entries, options.InsertMany().SetOrdered(false))
		if _, err := mongodb.Duplicates(err); err != nil {
			return fmt.Errorf("record the history of links: %w", err)
		}
	}
	if len(erased) > 0 {
		if _, err := s.history.DeleteMany(ctx, bson.M{"link": bson.M{"$in": erased}}); err != nil {
			return fmt.Errorf("erase the history of links: %w", err)
		}
	}
	return nil
}
