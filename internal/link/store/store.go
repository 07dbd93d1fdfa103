// Package store keeps links in MongoDB: their documents and indexes, the one way to insert and the one way
// to change them, their history and their events.
//
// A code leads to one link for ever: the insert of its key decides who gets it, and a link that is erased
// from the trash leaves a tombstone. Reads here do not authorise, so no API is given a [Store]: see package service.
package store

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"golang.org/x/sync/semaphore"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

// Options are an installation's settings for links. Only BaseURL is required.
type Options struct {
	// BaseURL is the default domain, perhaps with a path.
	BaseURL string
	// ListenAddr is the public listener, through which a destination could also loop back.
	ListenAddr string
	// CodeStyle is used when an input names none. Empty means RANDOM.
	CodeStyle shortcode.Style
	// Lifetime is used when an input says nothing of expiry. Zero means for ever.
	Lifetime time.Duration
	// TrashRetention is how long a deleted link can be recovered. Zero means 30 days.
	TrashRetention time.Duration
	// Audit records the erasure of links. Without it nothing does.
	Audit *audit.Log
	// HTTPSOnly refuses new http:// destinations.
	HTTPSOnly bool
	// Schemes are those that a new destination may have beside http, https, mailto, tel and sms.
	Schemes []string
	// Limiter counts new links, codes and edits against their makers' quotas. Without it there are none.
	Limiter *ratelimit.Limiter
	// DiskRoom refuses a write for which the disk has no room. A bulk write is refused sooner. Without it none is.
	DiskRoom func(bulk bool) error
	// Domains knows the branded domains. Without it there are none.
	Domains Domains
	// Passwords hashes the passwords of links. Without it the store makes a hasher of standard cost.
	Passwords *password.Hasher
	// Listening reports, from memory, whether a consumer waits for the workspace's new links. Only
	// those get an [link.EventCreated], which costs an index key and a second write. Without it none do.
	Listening func(ctx context.Context, workspace auth.WorkspaceID) bool
	// OnChange is told every key of the links that this store has just created or changed.
	OnChange func(ctx context.Context, keys []link.ID)
	// OnMove is told the links that a caller has just moved to another workspace.
	OnMove func(ctx context.Context, ids []link.ID)
	// Timed is told how long each create of a single link took, whatever came of it.
	Timed func(time.Duration)
}

// Store keeps the links. It is safe for concurrent use.
type Store struct {
	// Options has its defaults filled in.
	Options
	Home      Home
	Generator *shortcode.Generator
	Lists     destination.Blocklists
	// Workspaces must be set before links are moved, or listed by their creator.
	Workspaces Workspaces
	// Now returns the time in UTC, cut to the milliseconds that MongoDB keeps.
	Now    func() time.Time
	Stamps stamper

	Collection *mongo.Collection
	// Durable reads only links that no failover can take back, as a create's answer must.
	Durable *mongo.Collection
	// wordSets reads likewise, since a link must not name a set that a failover takes back.
	wordSets                        *mongo.Collection
	Idempotency, prefixes, Rechecks *mongo.Collection
	history, TagChanges             *mongo.Collection
	TemplateSets, DryRuns           *mongo.Collection

	stepKeys int
	// insertTurns bounds the large inserts that are under way. New links meet on the same index pages,
	// where MongoDB's threads spin while they wait for each other, so more at once cost it more and end no sooner.
	insertTurns *semaphore.Weighted
	singles     groupInserter
}

// New returns a store. It fails only for bad options, and does not need MongoDB to be up.
func New(db *mongo.Database, codes *shortcode.Generator, lists destination.Blocklists, now func() time.Time, opts Options) (*Store, error) {
	home, err := newHome(opts.BaseURL, opts.ListenAddr, opts.Domains)
	if err != nil {
		return nil, err
	}
	opts.CodeStyle = cmp.Or(opts.CodeStyle, shortcode.Random)
	if !opts.CodeStyle.Valid() {
		return nil, fmt.Errorf("%q is not a code style", opts.CodeStyle)
	}
	opts.Passwords = cmp.Or(opts.Passwords, password.New(password.Standard))
	opts.TrashRetention = cmp.Or(opts.TrashRetention, 30*24*time.Hour)
	if opts.DiskRoom == nil {
		opts.DiskRoom = func(bool) error { return nil }
	}
	majority := options.Collection().SetReadConcern(readconcern.Majority())
	s := &Store{
		Options:      opts,
		Home:         home,
		Generator:    codes,
		Lists:        lists,
		Now:          func() time.Time { return mongodb.Storable(now()) },
		Collection:   db.Collection(LinksName),
		Durable:      db.Collection(LinksName, majority),
		wordSets:     db.Collection(wordSetsName, majority),
		Idempotency:  db.Collection(idempotencyName),
		prefixes:     db.Collection(prefixesName),
		Rechecks:     db.Collection(rechecksName),
		history:      db.Collection(historyName),
		TagChanges:   db.Collection(tagChangesName),
		TemplateSets: db.Collection(templatesName),
		DryRuns:      db.Collection(dryRunsName),
		stepKeys:     stepKeys,
		insertTurns:  semaphore.NewWeighted(int64(max(2, runtime.GOMAXPROCS(0)))),
	}
	s.singles = groupInserter{insert: s.InsertNew, wait: groupWait}
	return s, nil
}

// NotifyChanged passes the keys of links that were just written to [Options.OnChange].
func (s *Store) NotifyChanged(ctx context.Context, keys []link.ID) {
	if s.OnChange != nil && len(keys) > 0 {
		// The write has happened, whether or not its caller is still there.
		s.OnChange(context.WithoutCancel(ctx), keys)
	}
}
