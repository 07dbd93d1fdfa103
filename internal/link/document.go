package link

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link/outbox"
	"hopline/internal/link/shortcode"
)

// document is a link, live or in the trash, a tombstone or a pointer as it is stored. What is not set is left out.
type document struct {
	ID ID `bson:"_id"`
	// PointsTo is all that the pointer of a further code holds.
	PointsTo  ID               `bson:"link,omitempty"`
	Workspace auth.WorkspaceID `bson:"workspace,omitempty"`
	// Codes has the current code first. It is empty while the one in ID is the only one.
	Codes []string `bson:"codes,omitempty"`
	// NotSecret marks a code in ID that looks like a SECRET one, but is an alias.
	NotSecret bool     `bson:"notSecret,omitempty"`
	Settings  Settings `bson:",inline"`
	// ScreenedAt is when a server set the destinations, and held them against its block lists.
	ScreenedAt stamp `bson:"screenedAt,omitempty"`
	// ScreenedWith stands for those lists.
	ScreenedWith int64 `bson:"screenedWith,omitempty"`

	State `bson:",inline"`
	// Deleted marks a link in the trash, which has DeletedAt, or a tombstone, which does not.
	Deleted   bool      `bson:"deleted,omitempty"`
	DeletedAt time.Time `bson:"deletedAt,omitempty"`
	DeletedBy Actor     `bson:"deletedBy,omitempty"`
	// Erase marks a tombstone whose clicks are still stored.
	Erase bool `bson:"erase,omitempty"`

	// Routed is never stored. A read that leaves out the routing plan sets it if there is one.
	Routed bool `bson:"routed,omitempty"`

	// TitleAskedAt is set while the worker has still to fetch the page's title.
	TitleAskedAt time.Time `bson:"titleAskedAt,omitempty"`

	Revision  int64     `bson:"revision,omitempty"`
	CreatedAt stamp     `bson:"createdAt,omitempty"`
	CreatedBy Actor     `bson:"createdBy,omitempty"`
	UpdatedAt time.Time `bson:"updatedAt,omitempty"`
	// Nonce lets a retried create know its own link.
	Nonce int64 `bson:"nonce,omitempty"`
	// Fingerprint stands for the input that the link was made from, while that still describes it.
	Fingerprint []byte `bson:"fingerprint,omitempty"`

	ImportedClicks int64 `bson:"importedClicks,omitempty"`
	// ImportedBy marks the run and row of the import that made the link, or, negated, that last changed it.
	ImportedBy int64 `bson:"importedBy,omitempty"`

	// These serve the indexes, and follow from the fields above: see derive.
	Facets []string  `bson:"facets,omitempty"`
	Words  []string  `bson:"words,omitempty"`
	Hosts  []string  `bson:"hosts,omitempty"`
	Status Status    `bson:"state,omitempty"`
	DueAt  time.Time `bson:"dueAt,omitempty"`
	// SharedWords are those for which Words has the key of a [wordSet].
	SharedWords []string `bson:"sharedWords,omitempty"`

	// These change without a new revision, so replacement takes them from the stored link.
	Clicked bool  `bson:"clicked"`
	People  int64 `bson:"people,omitempty"`
	Spent   int   `bson:"spent,omitempty"`
	// Tickets name the latest spent clicks, so that one can be refunded.
	Tickets []int64 `bson:"tickets,omitempty"`
	// Outbox has the events that are not yet relayed. Most reads leave those out.
	Outbox outbox.Box[entry] `bson:",inline"`

	// size is the bytes that were read of it.
	size int
	// changedBy is the author of the change that is about to be stored.
	changedBy Actor
	// quiet marks that change as an import's.
	quiet bool
	// spentSet marks a change that sets Spent, and refunded is the ticket of a click that one gives back.
	spentSet bool
	refunded int64
	// erasure is what the audit log is to say of a change that erases the link.
	erasure map[string]string
}

// Facets let one index serve every listing: a link is in it once for each.
const (
	everyLink   = "*"
	brokenFacet = "b"
	// trashFacet is the only one of a link in the trash.
	trashFacet = "-"
)

func tagFacet(tag string) string     { return "t" + tag }
func domainFacet(host string) string { return "d" + host }
func externalFacet(id string) string { return "x" + id }

func (d *document) codes() []string {
	if len(d.Codes) == 0 {
		return []string{d.ID.Code()}
	}
	return d.Codes
}

func (d *document) keys() []ID {
	keys := make([]ID, 0, len(d.Codes))
	for _, code := range d.codes() {
		keys = append(keys, d.ID.sibling(code))
	}
	return keys
}

// liveIn reports whether d is a link of that workspace that is not deleted.
func (d *document) liveIn(workspace auth.WorkspaceID) bool {
	return d != nil && d.PointsTo == "" && !d.Deleted && d.Workspace == workspace
}

func (d *document) target() Target {
	return (&Link{ID: d.ID, Workspace: d.Workspace, Revision: d.Revision, Settings: d.Settings, State: d.State, Deleted: d.Deleted}).Target()
}

// visited is the target that a visit may know: nothing more of a link in the trash than of a tombstone.
func (d *document) visited() Target {
	if d.Deleted {
		return (&document{ID: d.ID, Workspace: d.Workspace, Revision: d.Revision, Deleted: true}).target()
	}
	return d.target()
}

func (d *document) link(home home) *Link {
	codes := d.codes()
	l := &Link{
		ID: d.ID, Workspace: d.Workspace, Revision: d.Revision, Settings: d.Settings, State: d.State, Deleted: d.Deleted,
		Code: codes[0], Codes: codes, Domain: cmp.Or(d.ID.Host(), home.base.Host), ShortURL: home.shortURL(d.ID.Host(), codes[0]),
		CreatedAt: d.CreatedAt.time(), UpdatedAt: cmp.Or(d.UpdatedAt, d.CreatedAt.time()),
		Mark: Mark(d.ScreenedAt), FetchingTitle: !d.TitleAskedAt.IsZero(), ImportedClicks: d.ImportedClicks, Spent: d.Spent,
		SecretCode: d.hasSecretCode(), DomainRemoved: home.lost(d.Workspace, d.ID.Host()), Routed: d.Routed || !d.Settings.Plan.IsZero(),
	}
	l.Redirect, l.Tags, l.Blocks = cmp.Or(l.Redirect, http.StatusFound), append([]string{}, l.Tags...), append([]Block(nil), l.Blocks...)
	return l
}

// hasSecretCode goes by the shape of the codes, which is all that an imported link shows of their style.
func (d *document) hasSecretCode() bool {
	return slices.ContainsFunc(d.codes(), func(code string) bool {
		return shortcode.LooksSecret(code) && (!d.NotSecret || code != d.ID.Code())
	})
}

// rename makes code the current one, and keeps the others.
func (d *document) rename(code string) {
	others := slices.DeleteFunc(slices.Clone(d.codes()), func(c string) bool { return c == code })
	d.Codes = append([]string{code}, others...)
}

// derive brings the fields that follow from the others up to date.
func (d *document) derive(now time.Time) {
	d.UsedUp = d.Settings.MaxClicks > 0 && d.Spent >= d.Settings.MaxClicks
	d.Blocks = slices.DeleteFunc(d.Blocks, func(b Block) bool { return b.lapsed(now) })
	d.Hosts, d.Status = hostKeys(&d.Settings), d.target().Status(now)
	if d.Deleted {
		// No listing or search finds a link in the trash, but a block still does. It is due when it is to be erased.
		d.Facets, d.Words, d.SharedWords = []string{trashFacet}, nil, nil
		return
	}

	d.Facets = []string{everyLink}
	for _, tag := range d.Settings.Tags {
		d.Facets = append(d.Facets, tagFacet(tag))
	}
	if d.Settings.ExternalID != "" {
		d.Facets = append(d.Facets, externalFacet(d.Settings.ExternalID))
	}
	if host := d.ID.Host(); host != "" {
		d.Facets = append(d.Facets, domainFacet(host))
	}
	if d.Broken {
		d.Facets = append(d.Facets, brokenFacet)
	}
	d.Words, d.SharedWords = indexWords(d.codes(), d.Settings.Title, d.Settings.URL), nil

	switch d.Status {
	case Scheduled:
		d.DueAt = d.Settings.StartsAt
	case Active, UsedUp:
		d.DueAt = d.Settings.ExpiresAt
	default:
		d.DueAt = time.Time{}
	}
	// A blocked link is due when the first of its blocks lapses.
	for _, b := range d.Blocks {
		if (Block{Until: d.DueAt}).outlasts(b) {
			d.DueAt = b.Until
		}
	}
}

// listedStatuses are the states that a live link is stored with.
var listedStatuses = []Status{Active, Scheduled, Expired, UsedUp, Disabled, Blocked}

// trialCopy returns a copy that can be changed while d stays as it is.
func (d *document) trialCopy() *document {
	trial := *d
	trial.Blocks = slices.Clone(d.Blocks)
	return &trial
}
