package store

import (
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/platform/fault"
)

// maxBacklog keeps a link far from MongoDB's 16 MB for a document, so that it can always be blocked.
const maxBacklog = 4 << 20

// Entry is the record of one write. It waits in the link's outbox, and then stays in its history.
//
// It holds the link only as it was before, less the omitted fields. What the write made of it
// is in the next entry, or, for the last, in the link itself.
type Entry struct {
	Revision int64            `bson:"revision"`
	At       time.Time        `bson:"at"`
	By       link.Actor       `bson:"by"`
	Kinds    []link.EventKind `bson:"kinds"`
	Fields   []string         `bson:"fields,omitempty"`
	// Quiet marks a change by an import.
	Quiet bool `bson:"quiet,omitempty"`
	// From is the workspace that the write took the link out of, if it was a move.
	From auth.WorkspaceID `bson:"from,omitempty"`
	// Erasure has the details for the audit log, if the write erased the link.
	Erasure map[string]string `bson:"erasure,omitempty"`
	// Before is nil for a creation.
	Before *Snapshot `bson:"before,omitempty"`
	// Omitted names each large field that Before leaves out.
	Omitted []string `bson:"omitted,omitempty"`
}

// Snapshot is a link at one revision, without what follows from the rest or never changes.
type Snapshot struct {
	Codes      []string      `bson:"codes,omitempty"`
	Settings   link.Settings `bson:",inline"`
	link.State `bson:",inline"`
	Status     link.Status `bson:"state,omitempty"`
	CreatedAt  link.Stamp  `bson:"createdAt,omitempty"`
	UpdatedAt  time.Time   `bson:"updatedAt,omitempty"`
}

// Snapshot returns the link as it is now. Later changes to d do not alter it.
func (d *Document) Snapshot() Snapshot {
	was := Snapshot{Codes: d.AllCodes(), Settings: d.Settings, State: d.State, Status: d.Status, CreatedAt: d.CreatedAt, UpdatedAt: d.UpdatedAt}
	was.Blocks = slices.Clone(d.Blocks)
	return was
}

// AsOf returns the link that d was at a revision.
func (d *Document) AsOf(was Snapshot, revision int64, home Home) *link.Link {
	was = was.withoutSecrets()
	past := Document{
		ID: d.ID, Workspace: d.Workspace, Revision: revision, NotSecret: d.NotSecret, Spent: d.Spent, CreatedBy: d.CreatedBy,
		Codes: was.Codes, Settings: was.Settings, State: was.State, CreatedAt: was.CreatedAt, UpdatedAt: was.UpdatedAt,
	}
	return past.Link(home)
}

// redactedHash matches no password.
const redactedHash = "*"

// withoutSecrets keeps only that the link had a password.
func (s Snapshot) withoutSecrets() Snapshot {
	if s.Settings.Protected() {
		s.Settings.PasswordHash = redactedHash
	}
	return s
}

// checkBacklog refuses an edit that would add to a full outbox, unless it takes the link down.
func (d *Document) checkBacklog(before Snapshot) error {
	if d.Outbox.Bytes < maxBacklog || d.Deleted || d.Settings.Disabled && !before.Settings.Disabled {
		return nil
	}
	return fault.New(fault.Unavailable, "Too many changes to this link wait to be recorded. Try again once a worker is running.")
}

// outboxAfter returns the expressions for the outbox of d, which has been changed and derived.
func (d *Document) outboxAfter(before Snapshot, now time.Time) bson.M {
	e := Entry{Revision: d.Revision, At: now, By: d.changedBy, Quiet: d.Quiet, From: d.left, Before: new(before.withoutSecrets())}
	switch wasTrashed := before.Status == link.Deleted; {
	case d.erased():
		e.Kinds, e.Erasure = []link.EventKind{link.EventErased}, d.erasure
		// A tombstone has no settings, so this entry keeps them all for the events that still wait.
		if d.Outbox.Since.IsZero() {
			e.Before = &Snapshot{}
		}
		return outbox.Append(e)
	case d.Deleted && wasTrashed:
		// Nobody hears of a link while it is in the trash.
	case d.Deleted:
		e.Kinds = []link.EventKind{link.EventDeleted}
	case wasTrashed:
		e.Kinds = []link.EventKind{link.EventRecovered}
	default:
		e.Kinds, e.Fields = d.eventsSince(before)
	}
	if len(e.Kinds) == 0 {
		return outbox.Keep()
	}
	e.omitUnchanged()
	return outbox.Append(e)
}

func (d *Document) eventsSince(before Snapshot) (kinds []link.EventKind, fields []string) {
	fields = before.FieldsChangedIn(d.Snapshot())
	// A refund gets an event only if it reopens a link that was used up.
	if d.SpentSet || d.Refunded != 0 && before.UsedUp && !d.UsedUp {
		fields = append(fields, "spentClicks")
	}
	if d.left != "" {
		fields = append(fields, "workspace")
	}
	note := func(kind link.EventKind, happened bool) {
		if happened {
			kinds = append(kinds, kind)
		}
	}
	note(link.EventUpdated, len(fields) > 0)
	note(link.EventBlocked, before.Status != link.Blocked && d.Status == link.Blocked)
	note(link.EventUnblocked, before.Status == link.Blocked && d.Status != link.Blocked)
	note(link.EventExpired, before.Status != link.Expired && d.Status == link.Expired || !before.UsedUp && d.UsedUp)
	note(link.EventBroken, !before.Broken && d.Broken)
	return kinds, fields
}

// FieldsChangedIn returns the API's names of the fields that differ in a later snapshot.
func (s Snapshot) FieldsChangedIn(after Snapshot) []string {
	fields := s.Settings.ChangesTo(after.Settings)
	if !slices.Equal(s.Codes, after.Codes) {
		fields = slices.Insert(fields, slices.Index(fields, "url")+1, "alias")
	}
	if s.Caution != after.Caution {
		fields = append(fields, "caution")
	}
	// A destination that is found dead has an event of its own, and a new one is not known to be dead.
	if s.Broken && !after.Broken && s.Settings.URL == after.Settings.URL {
		fields = append(fields, "broken")
	}
	return fields
}

// NextRevision is the expression for a stored link's revision plus one.
var NextRevision = bson.M{"$add": bson.A{"$revision", 1}}

// UsedUpEntry returns the expression for the entry of a link's last click, which is written
// without reading the link. It omits every field that can be large.
func UsedUpEntry(now time.Time) bson.M {
	before := bson.M{}
	paths := []string{"blocks", "caution", "broken", "usedUp", "state", "createdAt", "updatedAt"}
	for _, path := range append(paths, pathsOf(func(f link.Field) bool { return !f.Large })...) {
		within, names := before, strings.Split(path, ".")
		for _, name := range names[:len(names)-1] {
			if within[name] == nil {
				within[name] = bson.M{}
			}
			within = within[name].(bson.M)
		}
		within[names[len(names)-1]] = "$" + path
	}
	before["campaign"].(bson.M)["password"] = bson.M{"$cond": bson.A{"$campaign.password", redactedHash, "$$REMOVE"}}
	return bson.M{"revision": NextRevision, "at": now, "kinds": bson.A{link.EventExpired}, "before": before, "omitted": omittable}
}

// An entry omits the large fields that its write left alone. Every write that changes such a field has an entry
// that names it in Fields and holds its former value. So an omitted field is in the next entry that names it,
// or else in the link itself.

// omittable names the fields that an entry may omit: the codes, and each of [link.Fields] that can be large.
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
func (s Snapshot) with(from Snapshot, names ...string) Snapshot {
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
	*e.Before = e.Before.with(Snapshot{}, e.Omitted...)
}

// undo returns the link as it was before the entry's write, given what it was afterwards.
func (e Entry) undo(after Snapshot) Snapshot { return e.Before.with(after, e.Omitted...) }
