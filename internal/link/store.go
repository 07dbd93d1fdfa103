// Package store keeps links in MongoDB: their documents and indexes, the one way to insert and the one way
// to change them, their history and their events.
//
// A code leads to one link for ever: the insert of its key decides who gets it, and a link that is erased
// from the trash leaves a tombstone. Reads here do not authorise, so no API is given a [Store]: see package service.
package link

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"golang.org/x/sync/semaphore"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/link/destination"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

const patience = mongodb.Patience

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
	// TrashRetention is how long a deleted link can be recovered. Zero means 30 days.
	TrashRetention time.Duration
	// Audit records the erasure of links. Without it nothing does.
	Audit *audit.Log
	// HTTPSOnly refuses new http:// destinations.
	HTTPSOnly bool
	// Limiter counts new links, codes and edits against their makers' quotas. Without it there are none.
	Limiter *ratelimit.Limiter
	// DiskRoom refuses a write for which the disk has no room. A bulk write is refused sooner. Without it none is.
	DiskRoom func(bulk bool) error
	// Domains knows the branded domains. Without it there are none.
	Domains Domains
	// Passwords hashes the passwords of links. Without it the store makes a hasher of standard cost.
	Passwords *password.Hasher
	// Listening reports, from memory, whether a consumer waits for the workspace's new links. Only
	// those get an [EventCreated], which costs an index key and a second write. Without it none do.
	Listening func(ctx context.Context, workspace auth.WorkspaceID) bool
	// OnChange is told every key of the links that this store has just created or changed.
	OnChange func(ctx context.Context, keys []ID)
	// Timed is told how long each [Store.Create] took, whatever came of it.
	Timed func(time.Duration)
}

// Store keeps the links. It is safe for concurrent use.
type Store struct {
	links *mongo.Collection
	// durable reads only links that no failover can take back, as a create's answer must.
	durable *mongo.Collection
	// wordSets reads likewise, since a link must not name a set that a failover takes back.
	wordSets                  *mongo.Collection
	plans, prefixes, rechecks *mongo.Collection
	history, retaggings       *mongo.Collection
	templates, rehearsals     *mongo.Collection

	codes     *shortcode.Generator
	lists     destination.Blocklists
	limiter   *ratelimit.Limiter
	diskRoom  func(bulk bool) error
	passwords *password.Hasher
	audit     *audit.Log
	home      home
	style     shortcode.Style
	lifetime  time.Duration
	httpsOnly bool
	listening func(context.Context, auth.WorkspaceID) bool
	onChange  func(context.Context, []ID)
	timed     func(time.Duration)
	now       func() time.Time
	stamps    stamper

	trashRetention time.Duration

	stepKeys    int
	insertTurns *semaphore.Weighted
	singles     groupInserter
}

// NewStore fails only for bad options. It does not need MongoDB to be up.
func NewStore(db *mongo.Database, codes *shortcode.Generator, lists destination.Blocklists, now func() time.Time, opts Options) (*Store, error) {
	home, err := newHome(opts.BaseURL, opts.ListenAddr, opts.Domains)
	if err != nil {
		return nil, err
	}
	style := cmp.Or(opts.CodeStyle, shortcode.Random)
	if !style.Valid() {
		return nil, fmt.Errorf("%q is not a code style", style)
	}
	majority := options.Collection().SetReadConcern(readconcern.Majority())
	s := &Store{
		links:      db.Collection(linksName),
		durable:    db.Collection(linksName, majority),
		wordSets:   db.Collection(wordSetsName, majority),
		plans:      db.Collection(plansName),
		prefixes:   db.Collection(prefixesName),
		rechecks:   db.Collection(rechecksName),
		history:    db.Collection(historyName),
		retaggings: db.Collection(retaggingsName),
		templates:  db.Collection(templatesName),
		rehearsals: db.Collection(rehearsalsName),
		passwords:  cmp.Or(opts.Passwords, password.New(password.Standard)),
		codes:      codes,
		lists:      lists,
		limiter:    opts.Limiter,
		diskRoom:   opts.DiskRoom,
		audit:      opts.Audit,
		home:       home,
		style:      style,
		lifetime:   opts.Lifetime,
		httpsOnly:  opts.HTTPSOnly,
		listening:  opts.Listening,
		onChange:   opts.OnChange,
		timed:      opts.Timed,
		now:        func() time.Time { return mongodb.Storable(now()) },

		trashRetention: cmp.Or(opts.TrashRetention, 30*24*time.Hour),

		stepKeys:    stepKeys,
		insertTurns: newInsertTurns(),
	}
	if s.diskRoom == nil {
		s.diskRoom = func(bool) error { return nil }
	}
	s.singles = groupInserter{insert: s.insertNew, wait: groupWait}
	return s, nil
}

func (s *Store) announce(ctx context.Context, keys []ID) {
	if s.onChange != nil && len(keys) > 0 {
		// The write has happened, whether or not its caller is still there.
		s.onChange(context.WithoutCancel(ctx), keys)
	}
}
