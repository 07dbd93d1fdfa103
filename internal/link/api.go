package link

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/queue"
	"hopline/internal/shortcode"
)

// This file fixes the signatures. The methods move to files of their own as they are written.

// Schema holds the links.
var Schema = database.Schema{Name: "link"}

// Blocklist says which hosts may not be linked to.
type Blocklist any

// Options are an installation's settings for links. Only BaseURL is required.
type Options struct {
	// BaseURL is the default domain, perhaps with a path.
	BaseURL string
	// ListenAddr is the public listener, through which a destination could also loop back.
	ListenAddr string
	// CodeStyle serves when an input names none. Empty means RANDOM.
	CodeStyle shortcode.Style
	// Lifetime serves when an input says nothing of expiry. Zero means for ever.
	Lifetime time.Duration
	// OnChange is told every key of the links that a call created or changed.
	OnChange func(ctx context.Context, keys []ID)
}

// Store keeps the links.
type Store struct{}

// NewStore does no I/O.
func NewStore(db *mongo.Database, codes *shortcode.Generator, lists Blocklist, now func() time.Time, opts Options) (*Store, error) {
	return nil, errors.ErrUnsupported
}

// Create makes one link. An empty idempotencyKey means none. Result.Err is always nil.
func (s *Store) Create(ctx context.Context, caller access.Caller, input Input, idempotencyKey string) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// CreateMany gives one result for each input. The error concerns the call as a whole.
func (s *Store) CreateMany(ctx context.Context, caller access.Caller, inputs []Input, idempotencyKey string) ([]Result, error) {
	return nil, errors.ErrUnsupported
}

// Update gives NOT_FOUND on "id" for a link that is deleted or another's.
func (s *Store) Update(ctx context.Context, caller access.Caller, id ID, edit Edit) (*Link, error) {
	return nil, errors.ErrUnsupported
}

// Delete gives NOT_FOUND on "id" for a link that is deleted or another's.
func (s *Store) Delete(ctx context.Context, caller access.Caller, id ID) error {
	return errors.ErrUnsupported
}

// Get gives NOT_FOUND for a link that is deleted or another's.
func (s *Store) Get(ctx context.Context, caller access.Caller, id ID) (*Link, error) {
	return nil, errors.ErrUnsupported
}

// GetByCode is Get by any code. An empty domain is the default one.
func (s *Store) GetByCode(ctx context.Context, caller access.Caller, domain, code string) (*Link, error) {
	return nil, errors.ErrUnsupported
}

// Filter narrows a listing. An empty field matches every link.
type Filter struct {
	Search, Tag, Domain, ExternalID string
	Status                          Status
	Clicked                         *bool
}

// Order is the order of a listing. The values are part of the public API.
type Order string

// The orders.
const (
	Newest      Order = "NEWEST"
	Oldest      Order = "OLDEST"
	MostClicked Order = "MOST_CLICKED"
)

// Query asks for one page.
type Query struct {
	Filter Filter
	Order  Order
	First  int
	After  string
}

// Page is one page of a listing.
type Page struct {
	Edges   []Edge
	HasNext bool
}

// Edge is a link and its cursor.
type Edge struct {
	Cursor string
	Link   *Link
}

// List gives BAD_REQUEST for a bad page size, cursor or filter.
func (s *Store) List(ctx context.Context, caller access.Caller, query Query) (Page, error) {
	return Page{}, errors.ErrUnsupported
}

// Count is not exact past 10,000.
func (s *Store) Count(ctx context.Context, caller access.Caller, filter Filter) (count int64, exact bool, err error) {
	return 0, false, errors.ErrUnsupported
}

// Targets leaves out the keys that lead nowhere.
func (s *Store) Targets(ctx context.Context, keys []ID) (map[ID]Target, error) {
	return nil, errors.ErrUnsupported
}

// Spend takes one click from a capped link. If it is not admitted, the target's status says why.
func (s *Store) Spend(ctx context.Context, id ID) (target Target, admitted bool, err error) {
	return Target{}, false, errors.ErrUnsupported
}

// Change is the latest change to a link.
type Change struct {
	ID       ID
	Keys     []ID
	Revision int64
	At       time.Time
}

// ChangePage is one page of changes, oldest first.
type ChangePage struct {
	Changes []Change
	More    bool
	// Now is the database's time before the page was read.
	Now time.Time
}

// Changes gives links changed at or after since. For the next page pass the last change's At and ID; else an empty after.
func (s *Store) Changes(ctx context.Context, since time.Time, after ID, limit int) (ChangePage, error) {
	return ChangePage{}, errors.ErrUnsupported
}

// Now returns the database's time.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	return time.Time{}, errors.ErrUnsupported
}

// Clicks is the copy of a link's totals.
type Clicks struct {
	People, Bots                  int64
	FirstPerson, Earliest, Latest time.Time
	Round                         int64
}

// TagClicks sums the links under a tag.
type TagClicks struct{ People, Bots, ClickedLinks, Straddling int64 }

// Tombstone is a deleted link.
type Tombstone struct {
	ID        ID
	Workspace access.WorkspaceID
}

// CopyClicks stores totals.
func (s *Store) CopyClicks(ctx context.Context, totals map[ID]Clicks) error {
	return errors.ErrUnsupported
}

// Tagged lists links under a tag.
func (s *Store) Tagged(ctx context.Context, workspace access.WorkspaceID, tag string, limit int) ([]ID, error) {
	return nil, errors.ErrUnsupported
}

// TagClicks sums links under a tag.
func (s *Store) TagClicks(ctx context.Context, workspace access.WorkspaceID, tag string, from, to time.Time) (TagClicks, error) {
	return TagClicks{}, errors.ErrUnsupported
}

// TaggedStraddling lists the links that TagClicks left out.
func (s *Store) TaggedStraddling(ctx context.Context, workspace access.WorkspaceID, tag string, from, to time.Time, limit int) ([]ID, error) {
	return nil, errors.ErrUnsupported
}

// Many returns live links.
func (s *Store) Many(ctx context.Context, workspace access.WorkspaceID, ids []ID) (map[ID]*Link, error) {
	return nil, errors.ErrUnsupported
}

// AwaitingErasure lists tombstones whose clicks are still stored.
func (s *Store) AwaitingErasure(ctx context.Context, limit int) ([]Tombstone, error) {
	return nil, errors.ErrUnsupported
}

// MarkErased ends that wait.
func (s *Store) MarkErased(ctx context.Context, ids []ID) error { return errors.ErrUnsupported }

// ExpiryJob is the job "expiry". A zero grace keeps expired links for ever.
func (s *Store) ExpiryJob(grace time.Duration) queue.Job { return queue.Job{} }

// ReputationJob is the job "reputation".
func (s *Store) ReputationJob(every time.Duration) queue.Job { return queue.Job{} }
