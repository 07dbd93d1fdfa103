package link

import (
	"bytes"
	"context"
	"reflect"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/outbox"
	"hopline/internal/platform/fault"
)

// maxBacklog keeps a link far from MongoDB's 16 MB for a document, so that it can always be blocked.
const maxBacklog = 4 << 20

// entry is the record of one write. It waits in the link's outbox, and then stays in its history.
//
// It holds the link only as it was before, less the omitted parts. What the write made of it
// is in the next entry, or, for the last, in the link itself.
type entry struct {
	Revision int64       `bson:"revision"`
	At       time.Time   `bson:"at"`
	By       Actor       `bson:"by"`
	Kinds    []EventKind `bson:"kinds"`
	Fields   []string    `bson:"fields,omitempty"`
	// Quiet marks a change by an import.
	Quiet bool `bson:"quiet,omitempty"`
	// Erasure has the details for the audit log, if the write erased the link.
	Erasure map[string]string `bson:"erasure,omitempty"`
	// Before is nil for a creation.
	Before *snapshot `bson:"before,omitempty"`
	// Omitted names each [part] that Before leaves out.
	Omitted []string `bson:"omitted,omitempty"`
}

// snapshot is a link at one revision, without what follows from the rest or never changes.
type snapshot struct {
	Codes     []string  `bson:"codes,omitempty"`
	Settings  settings  `bson:",inline"`
	Blocks    []Block   `bson:"blocks,omitempty"`
	Disabled  bool      `bson:"disabled,omitempty"`
	Caution   bool      `bson:"caution,omitempty"`
	Broken    bool      `bson:"broken,omitempty"`
	UsedUp    bool      `bson:"usedUp,omitempty"`
	State     Status    `bson:"state,omitempty"`
	CreatedAt stamp     `bson:"createdAt,omitempty"`
	UpdatedAt time.Time `bson:"updatedAt,omitempty"`
}

func (d *document) snapshot() snapshot {
	return snapshot{
		Codes: d.codes(), Settings: d.Settings, Blocks: slices.Clone(d.Blocks),
		Disabled: d.Disabled, Caution: d.Caution, Broken: d.Broken, UsedUp: d.UsedUp,
		State: d.State, CreatedAt: d.CreatedAt, UpdatedAt: d.UpdatedAt,
	}
}

// as returns the link that d was at a revision.
func (d *document) as(was snapshot, revision int64, home home) *Link {
	was = was.withoutSecrets()
	past := document{
		ID: d.ID, Workspace: d.Workspace, Revision: revision, NotSecret: d.NotSecret, Spent: d.Spent,
		Codes: was.Codes, Settings: was.Settings, Blocks: was.Blocks,
		Disabled: was.Disabled, Caution: was.Caution, Broken: was.Broken, UsedUp: was.UsedUp,
		CreatedAt: was.CreatedAt, UpdatedAt: was.UpdatedAt,
	}
	return past.link(home)
}

func (s snapshot) passwordHash() string { return s.Settings.Campaign.orZero().PasswordHash }

// redactedHash matches no password.
const redactedHash = "*"

// withoutSecrets keeps only that the link had a password.
func (s snapshot) withoutSecrets() snapshot {
	if s.passwordHash() != "" {
		redacted := *s.Settings.Campaign
		redacted.PasswordHash = redactedHash
		s.Settings.Campaign = &redacted
	}
	return s
}

// noteCreation gives the drafts their first event, if anyone waits for it.
func (c *creation) noteCreation(ctx context.Context) {
	if c.listening == nil || !c.listening(ctx, c.caller.Workspace) {
		return
	}
	created := []entry{{Revision: 1, At: c.at, By: actorOf(c.caller), Kinds: []EventKind{EventCreated}}}
	for _, d := range c.drafts {
		d.doc.Outbox = outbox.Box[entry]{Events: created, Since: c.at}
	}
}

// checkBacklog refuses an edit that would add to a full outbox, unless it takes the link down.
func (d *document) checkBacklog(before snapshot) error {
	if d.Outbox.Bytes < maxBacklog || d.Deleted || d.Disabled && !before.Disabled {
		return nil
	}
	return fault.New(fault.Unavailable, "Too many changes to this link wait to be recorded. Try again once a worker is running.")
}

// outboxAfter returns the expressions for the outbox of d, which has been changed and derived.
func (d *document) outboxAfter(before snapshot, now time.Time) bson.M {
	e := entry{Revision: d.Revision, At: now, By: d.changedBy, Quiet: d.quiet, Before: new(before.withoutSecrets())}
	switch wasTrashed := before.State == Deleted; {
	case d.erased():
		e.Kinds, e.Erasure = []EventKind{eventErased}, d.erasure
		// A tombstone has no parts, so this entry keeps them all for the events that still wait.
		if d.Outbox.Since.IsZero() {
			e.Before = &snapshot{}
		}
		return outbox.Append(e)
	case d.Deleted && wasTrashed:
		// Nobody hears of a link while it is in the trash.
	case d.Deleted:
		e.Kinds = []EventKind{EventDeleted}
	case wasTrashed:
		e.Kinds = []EventKind{EventRecovered}
	default:
		e.Kinds, e.Fields = d.eventsSince(before)
	}
	if len(e.Kinds) == 0 {
		return outbox.Keep()
	}
	e.omitUnchanged()
	return outbox.Append(e)
}

func (d *document) eventsSince(before snapshot) (kinds []EventKind, fields []string) {
	fields = before.fieldsChangedIn(d.snapshot())
	// A refund is news only where it takes back the event of the last click.
	if d.spentSet || d.refunded != 0 && before.UsedUp && !d.UsedUp {
		fields = append(fields, "spentClicks")
	}
	note := func(kind EventKind, happened bool) {
		if happened {
			kinds = append(kinds, kind)
		}
	}
	note(EventUpdated, len(fields) > 0)
	note(EventBlocked, before.State != Blocked && d.State == Blocked)
	note(EventUnblocked, before.State == Blocked && d.State != Blocked)
	note(EventExpired, before.State != Expired && d.State == Expired || !before.UsedUp && d.UsedUp)
	note(EventBroken, !before.Broken && d.Broken)
	return kinds, fields
}

// fieldsChangedIn names the fields as the API does.
func (s snapshot) fieldsChangedIn(after snapshot) (fields []string) {
	note := func(field string, changed bool) {
		if changed {
			fields = append(fields, field)
		}
	}
	was, is := s.edit(), after.edit()
	note("url", differ(was.URL, is.URL))
	note("alias", !slices.Equal(s.Codes, after.Codes))
	note("title", differ(was.Title, is.Title))
	note("tags", differ(was.Tags, is.Tags))
	note("externalId", differ(was.ExternalID, is.ExternalID))
	note("metadata", differ(was.Metadata, is.Metadata))
	note("redirectType", differ(was.Redirect, is.Redirect))
	note("startsAt", differ(was.StartsAt, is.StartsAt))
	note("expiresAt", differ(was.ExpiresAt, is.ExpiresAt))
	note("maxClicks", differ(was.MaxClicks, is.MaxClicks))
	note("disabled", differ(was.Disabled, is.Disabled))
	note("fallbackUrl", differ(was.FallbackURL, is.FallbackURL))
	note("fallbackWhenBroken", differ(was.FallbackWhenBroken, is.FallbackWhenBroken))
	note("rules", differ(was.Rules, is.Rules))
	note("variants", differ(was.Variants, is.Variants))
	note("deepLinks", differ(was.DeepLinks, is.DeepLinks))
	note("utm", differ(was.UTM, is.UTM))
	note("forwardQuery", differ(was.ForwardQuery, is.ForwardQuery))
	note("card", differ(was.Card, is.Card))
	note("password", s.passwordHash() != after.passwordHash())
	note("caution", s.Caution != after.Caution)
	// A destination that is found dead has a kind of its own, and a new one is not known to be.
	note("broken", s.Broken && !after.Broken && s.Settings.URL == after.Settings.URL)
	return fields
}

// differ compares two fields as they would be stored, where null, empty and zero are the same.
func differ[T any](a, b Optional[T]) bool {
	stored := func(field Optional[T]) []byte {
		var holder struct {
			Value T `bson:"value,omitempty"`
		}
		if field.Value != nil {
			holder.Value = *field.Value
		}
		// What cannot be marshalled fails the write itself.
		raw, _ := bson.Marshal(holder)
		return raw
	}
	// The first test is quick for a large field that both share.
	return !reflect.DeepEqual(a, b) && !bytes.Equal(stored(a), stored(b))
}
