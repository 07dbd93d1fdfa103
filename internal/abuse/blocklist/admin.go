package blocklist

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	// maxAdminEntries bounds each of the admin's lists, which every process reads whole after an edit.
	maxAdminEntries = 10_000
	maxNoteLength   = 500

	entryAdded    audit.Action = "list.added"
	entryRemoved  audit.Action = "list.removed"
	sourceRemoved audit.Action = "list.source_removed"
)

// Kind names one of the admin's lists.
type Kind string

// The kinds, by their stored names.
const (
	Block Kind = "block"
	Allow Kind = "allow"
)

// Entry is a line of one of the admin's lists.
type Entry struct {
	ID   string `bson:"_id"`
	Kind Kind   `bson:"kind"`
	// Value is a host, or an exact URL without its scheme.
	Value     string    `bson:"value"`
	Note      string    `bson:"note"`
	CreatedAt time.Time `bson:"createdAt"`
}

// Admin edits the installation's own lists. Each method needs [auth.Admin].
type Admin struct {
	lists *Lists
	audit *audit.Log
}

// NewAdmin returns the editor of lists, which records each change in log.
func NewAdmin(lists *Lists, log *audit.Log) *Admin { return &Admin{lists: lists, audit: log} }

// Add puts a host or an exact URL on a list. If it is there already, its note is replaced.
func (a *Admin) Add(ctx context.Context, caller auth.Caller, kind Kind, entry, note string) (Entry, error) {
	if err := authorise(caller, kind); err != nil {
		return Entry{}, err
	}
	value, err := parseEntry(strings.TrimSpace(entry))
	if err != nil {
		return Entry{}, fault.New(fault.Invalid, "The entry must be a host or a URL, but %v.", err).On("entry")
	}
	if note = strings.TrimSpace(note); !utf8.ValidString(note) || utf8.RuneCountInString(note) > maxNoteLength {
		return Entry{}, fault.New(fault.Invalid, "The note must be text of at most %d characters.", maxNoteLength).On("note")
	}
	id := entryID(kind, value)
	limit := mongodb.Limit{
		In: a.lists.entries, Owner: string(kind), Filter: bson.M{"kind": kind, "_id": bson.M{"$ne": id}}, Most: maxAdminEntries,
		Full: fault.New(fault.LimitExceeded,
			"The %s list is full, with %d entries. Remove some, or keep hosts to block in a list file.", kind, maxAdminEntries).On("entry"),
	}

	var added Entry
	err = a.edit(ctx, value, func(ctx context.Context) error {
		err := limit.Add(ctx, func(ctx context.Context) (err error) {
			added, err = mongodb.Upsert[Entry](ctx, a.lists.entries, id,
				bson.M{"$set": bson.M{"note": note}, "$setOnInsert": bson.M{"kind": kind, "value": value, "createdAt": a.lists.now()}})
			return err
		})
		if err == nil {
			a.audit.Record(ctx, caller, audit.Event{Action: entryAdded, Target: value, Details: map[string]string{"list": string(kind), "note": note}})
		}
		return err
	})
	return added, err
}

// Remove takes an entry off a list. It may be spelled as it was added, or as [Entry.Value].
func (a *Admin) Remove(ctx context.Context, caller auth.Caller, kind Kind, entry string) error {
	if err := authorise(caller, kind); err != nil {
		return err
	}
	entry = strings.TrimSpace(entry)
	value, err := parseEntry(entry)
	if err != nil {
		// The entry *.zip is stored as "zip", which parseEntry refuses as a single word.
		value = entry
	}
	return a.edit(ctx, value, func(ctx context.Context) error {
		removed, err := a.lists.entries.DeleteOne(ctx, bson.M{"_id": entryID(kind, value)})
		if err != nil {
			return err
		}
		if removed.DeletedCount == 0 {
			return fault.New(fault.NotFound, "The %s list has no entry %.80q.", kind, entry).On("entry")
		}
		a.audit.Record(ctx, caller, audit.Event{Action: entryRemoved, Target: value, Details: map[string]string{"list": string(kind)}})
		return nil
	})
}

// Entries lists one of the lists, newest first.
func (a *Admin) Entries(ctx context.Context, caller auth.Caller, kind Kind, page paging.Request) (paging.Page[Entry], error) {
	if err := authorise(caller, kind); err != nil {
		return paging.Page[Entry]{}, err
	}
	return paging.Find[Entry](ctx, a.lists.entries, bson.M{"kind": kind}, page)
}

// Sources returns the state of each file and feed, by name.
func (a *Admin) Sources(ctx context.Context, caller auth.Caller) ([]Status, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.lists.Sources(ctx)
}

// RemoveSource removes a file's or a feed's entries. A worker that still has it in its settings loads it again.
func (a *Admin) RemoveSource(ctx context.Context, caller auth.Caller, id string) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	unknown := fault.New(fault.NotFound, "No list source has this id.").On("id")
	if _, err := hex.DecodeString(id); err != nil {
		return unknown
	}
	return a.lists.withSourceLease(ctx, id, func(ctx context.Context, h *sourceDoc) error {
		if h.Name == "" {
			return unknown
		}
		if err := a.lists.remove(ctx, h); err != nil {
			return fmt.Errorf("remove the list %s: %w", h.Name, err)
		}
		a.audit.Record(ctx, caller, audit.Event{Action: sourceRemoved, Target: id, Details: map[string]string{"name": h.Name}})
		return nil
	})
}

// edit runs write, queues a recheck of the links that match value, and publishes a new version of the admin's lists.
func (a *Admin) edit(ctx context.Context, value string, write func(context.Context) error) error {
	// The edit must be published even if the caller disconnects.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()

	changes := a.lists.newChangeWriter(AdminSource + "/" + rand.Text())
	if err := errors.Join(changes.add(ctx, value), changes.flush(ctx)); err != nil {
		return fmt.Errorf("queue the list's change: %w", err)
	}
	if err := write(ctx); fault.CodeOf(err).Correctable() {
		// If this delete fails, the batch only causes a needless recheck.
		_, _ = a.lists.changes.DeleteMany(ctx, idPrefix(changes.version))
		return err
	} else if err != nil {
		return fmt.Errorf("edit the list: %w", err)
	}
	_, err := a.lists.sources.UpdateByID(ctx, AdminSource, bson.M{"$set": bson.M{"version": changes.version}}, options.UpdateOne().SetUpsert(true))
	if err == nil {
		err = changes.release(ctx)
	}
	if err != nil {
		return fmt.Errorf("announce the list's change: %w", err)
	}
	return a.lists.syncAdmin(ctx)
}

func authorise(caller auth.Caller, kind Kind) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	if kind != Block && kind != Allow {
		return fault.New(fault.Invalid, "The list must be %q or %q.", Block, Allow).On("kind")
	}
	return nil
}

// entryID is a digest, since a URL is too long for a cursor.
func entryID(kind Kind, value string) string {
	digest := sha256.Sum256([]byte(string(kind) + " " + value))
	return hex.EncodeToString(digest[:16])
}
