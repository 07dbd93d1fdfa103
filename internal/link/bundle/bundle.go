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

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// bundlesName shards on hashed _id.
const bundlesName = "bundles"

// Schema holds the bundles.
var Schema = mongodb.Schema{Name: "bundle", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: bundlesName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
	}}),
}, ShardKeys: mongodb.ByID(bundlesName)}

var errNotFound = fault.New(fault.NotFound, "The workspace has no bundle with this id. It may have been deleted.").On("id")

// Bundle is a group of one workspace's links.
type Bundle struct {
	// ID is random, since it is also the last segment of the public page's address.
	ID          string           `bson:"_id"`
	Workspace   auth.WorkspaceID `bson:"workspace"`
	Name        string           `bson:"name"`
	Description string           `bson:"description,omitempty"`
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
	DB    *mongo.Database
	Links *store.Store
	// Suspended reports whether a workspace is suspended, which takes its pages down.
	Suspended func(auth.WorkspaceID) bool
	// BaseURL is the default domain, perhaps with a path.
	BaseURL string
	Now     func() time.Time
}

// Store keeps the bundles. It is safe for concurrent use.
type Store struct {
	bundles   *mongo.Collection
	links     *store.Store
	suspended func(auth.WorkspaceID) bool
	pages     *memo.Cache[*Page]
	loads     admission.Queue
	root      string
	now       func() time.Time
}

// New returns a store. It does not need MongoDB to be up.
func New(opts Options) *Store {
	return &Store{
		bundles:   opts.DB.Collection(bundlesName),
		links:     opts.Links,
		suspended: opts.Suspended,
		pages:     newPageCache(),
		loads:     admission.SharedQueue(4, 1, "The server is at its limit of pages read at a time. Try again in a second."),
		root:      strings.TrimRight(opts.BaseURL, "/"),
		now:       func() time.Time { return mongodb.Storable(opts.Now()) },
	}
}

// Get returns a bundle. Another workspace's is NOT_FOUND.
func (s *Store) Get(ctx context.Context, caller auth.Caller, id string) (*Bundle, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	return s.find(ctx, bson.M{"_id": id, "workspace": caller.Workspace})
}

// List returns the workspace's bundles, newest first.
func (s *Store) List(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[*Bundle], error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return paging.Page[*Bundle]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return paging.Find[*Bundle](ctx, s.bundles, bson.M{"workspace": caller.Workspace}, page)
}

// LinksToCount returns the links that the bundle's statistics cover. As with a tag, deleted links are left out.
func (s *Store) LinksToCount(ctx context.Context, caller auth.Caller, b *Bundle) ([]link.ID, error) {
	if err := b.require(caller, auth.ReadStats); err != nil {
		return nil, err
	}
	return s.live(ctx, b)
}

// require authorises a call on a bundle that is already loaded.
func (b *Bundle) require(caller auth.Caller, scope auth.Scope) error {
	if err := caller.Require(scope); err != nil {
		return err
	}
	if b.Workspace != caller.Workspace {
		return errNotFound
	}
	return nil
}

func (s *Store) find(ctx context.Context, filter bson.M) (*Bundle, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return mongodb.FindOne[*Bundle](ctx, s.bundles, filter, errNotFound)
}
