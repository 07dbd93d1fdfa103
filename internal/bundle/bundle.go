// Package bundle keeps named, ordered groups of links, and authorises every call on them.
//
// A bundle holds only the ids of its links, so a link pays nothing for being in one, and a deleted
// link drops out by itself, until it is recovered. Simultaneous changes all take effect. With MongoDB down, every call
// fails within 5 seconds.
package bundle

import (
	"context"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/access"
	"hopline/internal/admission"
	"hopline/internal/analytics"
	"hopline/internal/database"
	"hopline/internal/fault"
	"hopline/internal/link"
	"hopline/internal/memo"
	"hopline/internal/paging"
)

// bundlesName shards on hashed _id.
const bundlesName = "bundles"

// Schema holds the bundles.
var Schema = database.Schema{Name: "bundle", Steps: []database.Step{
	database.Create(database.Collection{Name: bundlesName, Indexes: []mongo.IndexModel{
		{Keys: database.Keys("workspace", "-createdAt", "-_id")},
	}}),
}, ShardKeys: database.ByID(bundlesName)}

var errNotFound = fault.New(fault.NotFound, "The workspace has no bundle with this id. It may have been deleted.").On("id")

// Bundle is a group of one workspace's links.
type Bundle struct {
	// ID is random, since it is also the last segment of the public page's address.
	ID          string             `bson:"_id"`
	Workspace   access.WorkspaceID `bson:"workspace"`
	Name        string             `bson:"name"`
	Description string             `bson:"description,omitempty"`
	// Links are in the owner's order, and may name links that are in the trash or were erased since the last change.
	Links []link.ID `bson:"links"`
	// Shown has those of Links that the public page lists although they are restricted.
	Shown     []link.ID `bson:"shown,omitempty"`
	Public    bool      `bson:"public"`
	Revision  int64     `bson:"revision"`
	CreatedAt time.Time `bson:"createdAt"`
	UpdatedAt time.Time `bson:"updatedAt"`
}

// Options are what a [Store] depends on. All are required.
type Options struct {
	DB        *mongo.Database
	Links     *link.Store
	Analytics *analytics.Analytics
	// Suspended reports whether a workspace is, which takes its pages down.
	Suspended func(access.WorkspaceID) bool
	// BaseURL is the default domain, perhaps with a path.
	BaseURL string
	Now     func() time.Time
}

// Store keeps the bundles. It is safe for concurrent use.
type Store struct {
	bundles   *mongo.Collection
	links     *link.Store
	analytics *analytics.Analytics
	suspended func(access.WorkspaceID) bool
	pages     *memo.Cache[*Page]
	loads     admission.Line
	root      string
	now       func() time.Time
}

// New returns a store. It does not need MongoDB to be up.
func New(opts Options) *Store {
	return &Store{
		bundles:   opts.DB.Collection(bundlesName),
		links:     opts.Links,
		analytics: opts.Analytics,
		suspended: opts.Suspended,
		pages:     newPageCache(),
		loads:     admission.SharedLine(4, 1, "The server is at its limit of pages read at a time. Try again in a second."),
		root:      strings.TrimRight(opts.BaseURL, "/"),
		now:       func() time.Time { return database.Storable(opts.Now()) },
	}
}

// Get returns a bundle. Another workspace's is NOT_FOUND.
func (s *Store) Get(ctx context.Context, caller access.Caller, id string) (*Bundle, error) {
	if err := caller.Require(access.ReadLinks); err != nil {
		return nil, err
	}
	return s.find(ctx, bson.M{"_id": id, "workspace": caller.Workspace})
}

// List returns the workspace's bundles, newest first.
func (s *Store) List(ctx context.Context, caller access.Caller, page paging.Request) (paging.Page[*Bundle], error) {
	if err := caller.Require(access.ReadLinks); err != nil {
		return paging.Page[*Bundle]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, database.Patience)
	defer cancel()
	return paging.Find[*Bundle](ctx, s.bundles, bson.M{"workspace": caller.Workspace}, page)
}

// Stats reports on the links that are now in the bundle, as one. As with a tag, deleted links are left out.
func (s *Store) Stats(ctx context.Context, caller access.Caller, b *Bundle, q analytics.Query) (*analytics.Report, error) {
	if err := b.require(caller, access.ReadStats); err != nil {
		return nil, err
	}
	live, err := s.live(ctx, b)
	if err != nil {
		return nil, err
	}
	return s.analytics.Group(ctx, caller, live, q)
}

// require authorises a call on a bundle that is already loaded.
func (b *Bundle) require(caller access.Caller, scope access.Scope) error {
	if err := caller.Require(scope); err != nil {
		return err
	}
	if b.Workspace != caller.Workspace {
		return errNotFound
	}
	return nil
}

func (s *Store) find(ctx context.Context, filter bson.M) (*Bundle, error) {
	ctx, cancel := context.WithTimeout(ctx, database.Patience)
	defer cancel()
	return database.FindOne[*Bundle](ctx, s.bundles, filter, errNotFound)
}
