package link

import (
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/routing"
)

// A part is a field of a link that can be large. An entry omits the large parts that its write left alone.
// Every write that changes a part has an entry that names it in Fields and holds its former value. So an
// omitted part is in the next entry that names it, or else in the link itself.
type part struct {
	// size returns the bytes that the part takes in MongoDB.
	size func(*snapshot) int
	copy func(to, from *snapshot)
}

// parts has each part under its name in the API. The snapshots must come from [snapshot.unshared].
var parts = map[string]part{
	"url":         partAt(func(s *snapshot) *string { return &s.Settings.URL }),
	"alias":       partAt(func(s *snapshot) *[]string { return &s.Codes }),
	"title":       partAt(func(s *snapshot) *string { return &s.Settings.Title }),
	"tags":        partAt(func(s *snapshot) *[]string { return &s.Settings.Tags }),
	"externalId":  partAt(func(s *snapshot) *string { return &s.Settings.ExternalID }),
	"metadata":    partAt(func(s *snapshot) *string { return &s.Settings.Metadata }),
	"fallbackUrl": partAt(func(s *snapshot) *string { return &s.Settings.FallbackURL }),
	"rules":       partAt(func(s *snapshot) *[]routing.Rule { return &s.Settings.Campaign.Plan.Rules }),
	"variants":    partAt(func(s *snapshot) *[]routing.Variant { return &s.Settings.Campaign.Plan.Variants }),
	"deepLinks":   partAt(func(s *snapshot) *routing.DeepLinks { return &s.Settings.Campaign.Plan.DeepLinks }),
	"utm":         partAt(func(s *snapshot) *routing.UTM { return &s.Settings.Campaign.Plan.UTM }),
	"card":        partAt(func(s *snapshot) *Card { return &s.Settings.Campaign.Card }),
}

var partNames = slices.Sorted(maps.Keys(parts))

// largePart is the size from which a part is omitted. Reading an old version takes a query for each omitted part.
const largePart = 256

func partAt[T any](field func(*snapshot) *T) part {
	return part{
		size: func(s *snapshot) int {
			_, stored, _ := bson.MarshalValue(*field(s)) // What cannot be marshalled fails the write itself.
			return len(stored)
		},
		copy: func(to, from *snapshot) { *field(to) = *field(from) },
	}
}

// unshared returns a copy that has a campaign of its own, which may be empty.
func (s snapshot) unshared() *snapshot {
	s.Settings.Campaign = new(s.Settings.Campaign.orZero())
	return &s
}

// with returns s with the named parts of another snapshot.
func (s snapshot) with(from snapshot, names ...string) snapshot {
	if len(names) == 0 {
		return s
	}
	to, source := s.unshared(), from.unshared()
	for _, name := range names {
		parts[name].copy(to, source)
	}
	to.Settings.Campaign = to.Settings.Campaign.orNil()
	return *to
}

// omitUnchanged takes the large parts that the write did not change out of a whole entry.
func (e *entry) omitUnchanged() {
	whole := e.Before.unshared()
	for _, name := range partNames {
		if !slices.Contains(e.Fields, name) && parts[name].size(whole) >= largePart {
			e.Omitted = append(e.Omitted, name)
		}
	}
	*e.Before = e.Before.with(snapshot{}, e.Omitted...)
}

// undo returns the link as it was before the entry's write, given what it was afterwards.
func (e entry) undo(after snapshot) snapshot { return e.Before.with(after, e.Omitted...) }
