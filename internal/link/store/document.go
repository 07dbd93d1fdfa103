package store

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/link/shortcode"
)

// Document is what the collection of links stores under a key. It is one of three things: a link, live or in the trash;
// a tombstone, which keeps the codes of an erased link taken; or a pointer from a further code or a spelling to its link.
type Document struct {
	ID link.ID `bson:"_id"`
	// PointsTo is the link of a pointer. Spelling marks a pointer whose key is no code, but one of the link's in small letters.
	PointsTo link.ID `bson:"link,omitempty"`
	Spelling bool    `bson:"spelling,omitempty"`
	// OddCodes are those whose shape misleads about letter case: an alias that looks generated, or a generated code that does not.
	OddCodes []string `bson:"oddCodes,omitempty"`
	// OtherSpellings is the link that had this key as a spelling, before an import gave the key to another.
	OtherSpellings link.ID `bson:"otherSpellings,omitempty"`

	Workspace auth.WorkspaceID `bson:"workspace,omitempty"`
	// MovedFrom has the workspaces that the link has left, in order, until its clicks have followed it out of each.
	MovedFrom []auth.WorkspaceID `bson:"movedFrom,omitempty"`
	// Codes has the current code first. It is empty while the one in ID is the only one.
	Codes []string `bson:"codes,omitempty"`
	// NotSecret marks a code in ID that looks like a SECRET one, but is an alias.
	NotSecret bool          `bson:"notSecret,omitempty"`
	Settings  link.Settings `bson:",inline"`
	// ScreenedAt is when a server set the destinations, and checked them against its block lists.
	ScreenedAt link.Stamp `bson:"screenedAt,omitempty"`
	// ScreenedWith is the [Store.ListsDigest] of those lists.
	ScreenedWith int64 `bson:"screenedWith,omitempty"`

	link.State `bson:",inline"`
	// Deleted marks a link in the trash, which has DeletedAt, or a tombstone, which does not.
	Deleted   bool       `bson:"deleted,omitempty"`
	DeletedAt time.Time  `bson:"deletedAt,omitempty"`
	DeletedBy link.Actor `bson:"deletedBy,omitempty"`
	// HasClicks marks a tombstone whose clicks are still stored.
	HasClicks bool `bson:"erase,omitempty"`

	// Routed is never stored. A read that leaves out the routes sets it if there are any.
	Routed bool `bson:"routed,omitempty"`

	// TitleAskedAt is set while the worker has still to fetch the page's title.
	TitleAskedAt time.Time `bson:"titleAskedAt,omitempty"`

	Revision  int64      `bson:"revision,omitempty"`
	CreatedAt link.Stamp `bson:"createdAt,omitempty"`
	CreatedBy link.Actor `bson:"createdBy,omitempty"`
	UpdatedAt time.Time  `bson:"updatedAt,omitempty"`
	// Nonce lets a retried create or import recognise the link that it made.
	Nonce int64 `bson:"nonce,omitempty"`
	// Fingerprint is a digest of the input that made the link, for reuse. An edit of the settings clears it.
	Fingerprint []byte `bson:"fingerprint,omitempty"`

	// ImportedClicks is the total that the link had elsewhere. ExplainedClicks counts the clicks that have since been imported singly.
	ImportedClicks  int64 `bson:"importedClicks,omitempty"`
	ExplainedClicks int64 `bson:"explainedClicks,omitempty"`
	// ImportedBy marks the run and row of the import that made the link, or, negated, that last changed it.
	ImportedBy int64 `bson:"importedBy,omitempty"`

	// FirstTags are the tags that the link was made with, if it has had others since: see [Document.MadeWith].
	FirstTags *[]string `bson:"firstTags,omitempty"`

	// These serve the indexes, and follow from the fields above: see [Document.Derive].
	Facets []string    `bson:"facets,omitempty"`
	Words  []string    `bson:"words,omitempty"`
	Hosts  []string    `bson:"hosts,omitempty"`
	Status link.Status `bson:"state,omitempty"`
	DueAt  time.Time   `bson:"dueAt,omitempty"`
	// SharedWords are those for which Words has the key of a [wordSet].
	SharedWords []string `bson:"sharedWords,omitempty"`

	// These change without a new revision, so a rewrite takes them from the stored link.
	// Clicked is stored as false, as [ClickedOnce], or as true together with People.
	Clicked bool  `bson:"clicked"`
	People  int64 `bson:"people,omitempty"`
	// Total is what lists sort by: see [TotalClicks].
	Total int64 `bson:"total,omitempty"`
	Spent int   `bson:"spent,omitempty"`
	// Tickets name the latest spent clicks, so that one can be refunded.
	Tickets []int64 `bson:"tickets,omitempty"`
	// Outbox has the events that are not yet relayed. Most reads leave those out.
	Outbox outbox.Box[Entry] `bson:",inline"`

	// The rest is never stored.

	// Size is how many bytes were read from MongoDB for the document.
	Size int `bson:"-"`
	// Quiet marks the change that is about to be stored as an import's.
	Quiet bool `bson:"-"`
	// SpentSet marks a change that sets Spent, and Refunded is the ticket of a click that a change gives back.
	SpentSet  bool  `bson:"-"`
	Refunded  int64 `bson:"-"`
	changedBy link.Actor
	// left is the workspace that a change takes the link out of.
	left auth.WorkspaceID
	// erasure is what the audit log is to say of a change that erases the link.
	erasure map[string]string
}

// ClickedOnce is the stored Clicked of a link that has one click by a person, and no copy of its totals.
const ClickedOnce = 1

// A facet is a value that a listing can filter by. A link is in the index [ByAge] once for each of its facets,
// so that one index serves every filter.
const (
	EveryLink   = "*"
	BrokenFacet = "b"
	// TrashFacet is the only one of a link in the trash.
	TrashFacet = "-"
)

// TagFacet returns the facet of the links that carry the tag.
func TagFacet(tag string) string { return "t" + tag }

// GainedTagFacet returns the facet of the links that carry the tag, and were not made with it.
func GainedTagFacet(tag string) string { return "g" + tag }

// LostTagFacet returns the facet of the links that were made with the tag, and no longer carry it.
func LostTagFacet(tag string) string { return "l" + tag }

// DomainFacet returns the facet of the links on a branded domain.
func DomainFacet(host string) string { return "d" + host }

// ExternalFacet returns the facet of the links with that external id.
func ExternalFacet(id string) string { return "x" + id }

// MadeWith returns the link's first tags. They never change, so its clicks are marked with them. The clicks of
// a tag are then those with its mark, corrected for the links that have gained or lost it.
func (d *Document) MadeWith() []string {
	if d.FirstTags == nil {
		return d.Settings.Tags
	}
	return *d.FirstTags
}

// AllCodes returns every code of the link, the current one first.
func (d *Document) AllCodes() []string {
	if len(d.Codes) == 0 {
		return []string{d.ID.Code()}
	}
	return d.Codes
}

// Keys returns the key of each of the link's codes.
func (d *Document) Keys() []link.ID {
	keys := make([]link.ID, 0, len(d.Codes))
	for _, code := range d.AllCodes() {
		keys = append(keys, d.ID.Sibling(code))
	}
	return keys
}

// LiveIn reports whether d is a link of that workspace that is not deleted.
func (d *Document) LiveIn(workspace auth.WorkspaceID) bool {
	return d != nil && d.PointsTo == "" && !d.Deleted && d.Workspace == workspace
}

// Target returns as much of the link as a redirect needs.
func (d *Document) Target() link.Target {
	return (&link.Link{ID: d.ID, Workspace: d.Workspace, Revision: d.Revision, Settings: d.Settings, State: d.State, Deleted: d.Deleted}).Target()
}

// TargetForVisit is [Document.Target], but tells of a deleted link only which visits are its own.
func (d *Document) TargetForVisit() link.Target {
	if d.Deleted {
		gone := Document{ID: d.ID, Workspace: d.Workspace, Revision: d.Revision, Deleted: true}
		gone.Settings.ForwardPath = d.Settings.ForwardPath
		return gone.Target()
	}
	return d.Target()
}

// Link returns the link as its owner sees it.
func (d *Document) Link(home Home) *link.Link {
	codes := d.AllCodes()
	l := &link.Link{
		ID: d.ID, Workspace: d.Workspace, Revision: d.Revision, Settings: d.Settings, State: d.State, Deleted: d.Deleted,
		Code: codes[0], Codes: codes, Domain: cmp.Or(d.ID.Host(), home.Base.Host), ShortURL: home.ShortURL(d.ID.Host(), codes[0]),
		CreatedAt: d.CreatedAt.Time(), CreatedBy: d.CreatedBy, UpdatedAt: cmp.Or(d.UpdatedAt, d.CreatedAt.Time()),
		ScreenedAt: d.ScreenedAt, FetchingTitle: !d.TitleAskedAt.IsZero(), ImportedClicks: d.unexplainedClicks(), Spent: d.Spent,
		AnyCase: d.oddCases(), SecretCode: d.hasSecretCode(), DomainRemoved: home.hasLost(d.Workspace, d.ID.Host()), Routed: d.Routed || !d.Settings.Routes.IsZero(),
	}
	l.Redirect, l.Tags, l.Blocks = cmp.Or(l.Redirect, http.StatusFound), append([]string{}, l.Tags...), append([]link.Block(nil), l.Blocks...)
	return l
}

// hasSecretCode goes by the shape of the codes, which is all that an imported link shows of their style.
func (d *Document) hasSecretCode() bool {
	return slices.ContainsFunc(d.AllCodes(), func(code string) bool {
		return shortcode.LooksSecret(code) && (!d.NotSecret || code != d.ID.Code())
	})
}

// Rename makes code the current one, and keeps the others.
func (d *Document) Rename(code string) {
	others := slices.DeleteFunc(slices.Clone(d.AllCodes()), func(c string) bool { return c == code })
	d.Codes = append([]string{code}, others...)
}

// Derive brings the fields that follow from the others up to date.
func (d *Document) Derive(now time.Time) {
	d.UsedUp = d.Settings.MaxClicks > 0 && d.Spent >= d.Settings.MaxClicks
	d.Total = d.People + d.unexplainedClicks()
	d.Blocks = slices.DeleteFunc(d.Blocks, func(b link.Block) bool { return b.Lapsed(now) })
	d.Hosts, d.Status = hostKeys(&d.Settings), d.Target().Status(now)
	if d.Deleted {
		// No listing or search finds a link in the trash, but a block still does. It is due when it is to be erased.
		d.Facets, d.Words, d.SharedWords = []string{TrashFacet}, nil, nil
		return
	}

	d.Facets = []string{EveryLink}
	for _, tag := range d.Settings.Tags {
		if d.Facets = append(d.Facets, TagFacet(tag)); !slices.Contains(d.MadeWith(), tag) {
			d.Facets = append(d.Facets, GainedTagFacet(tag))
		}
	}
	for _, tag := range d.MadeWith() {
		if !slices.Contains(d.Settings.Tags, tag) {
			d.Facets = append(d.Facets, LostTagFacet(tag))
		}
	}
	if d.Settings.ExternalID != "" {
		d.Facets = append(d.Facets, ExternalFacet(d.Settings.ExternalID))
	}
	if host := d.ID.Host(); host != "" {
		d.Facets = append(d.Facets, DomainFacet(host))
	}
	if d.Broken {
		d.Facets = append(d.Facets, BrokenFacet)
	}
	d.Words, d.SharedWords = indexWords(d.AllCodes(), &d.Settings), nil

	switch d.Status {
	case link.Scheduled:
		d.DueAt = d.Settings.StartsAt
	case link.Active, link.UsedUp:
		d.DueAt = d.Settings.ExpiresAt
	default:
		d.DueAt = time.Time{}
	}
	// A blocked link is due when the first of its blocks lapses.
	for _, b := range d.Blocks {
		if (link.Block{Until: d.DueAt}).Outlasts(b) {
			d.DueAt = b.Until
		}
	}
}

// ListedStatuses are the states that a live link is stored with.
var ListedStatuses = []link.Status{link.Active, link.Scheduled, link.Expired, link.UsedUp, link.Disabled, link.Blocked}

// Clone returns a copy that can be changed while d stays as it is.
func (d *Document) Clone() *Document {
	clone := *d
	clone.Blocks = slices.Clone(d.Blocks)
	return &clone
}
