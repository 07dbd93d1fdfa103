package store

import (
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
)

// An entry omits the large fields that its write left alone. Every write that changes such a field has an entry
// that names it in Fields and holds its former value. So an omitted field is in the next entry that names it,
// or else in the link itself.

// omittable names the fields that an entry may omit: the codes, and each of [Fields] that can be large.
var omittable = func() []string {
	names := []string{"alias"}
	for _, f := range link.Fields {
		if f.Large {
			names = append(names, f.Name)
		}
	}
	return names
}()

// omitFrom is the size in bytes from which a field is omitted. Reading an old version takes a query for each omitted field.
const omitFrom = 256

// with returns s with the named fields of another snapshot.
func (s snapshot) with(from snapshot, names ...string) snapshot {
	for _, name := range names {
		if f, isSetting := link.FieldNamed(name); isSetting {
			f.Copy(&s.Settings, &from.Settings)
		} else {
			s.Codes = from.Codes
		}
	}
	return s
}

// omitUnchanged takes the large fields that the write did not change out of a whole entry.
func (e *Entry) omitUnchanged() {
	for _, name := range omittable {
		var value any = e.Before.Codes
		if f, isSetting := link.FieldNamed(name); isSetting {
			value = f.In(&e.Before.Settings)
		}
		// What cannot be marshalled fails the write itself.
		if _, stored, _ := bson.MarshalValue(value); len(stored) >= omitFrom && !slices.Contains(e.Fields, name) {
			e.Omitted = append(e.Omitted, name)
		}
	}
	*e.Before = e.Before.with(snapshot{}, e.Omitted...)
}

// undo returns the link as it was before the entry's write, given what it was afterwards.
func (e Entry) undo(after snapshot) snapshot { return e.Before.with(after, e.Omitted...) }
