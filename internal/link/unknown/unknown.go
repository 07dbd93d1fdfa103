// Package unknown keeps, for each domain, the codes that visitors ask for most and that no link has.
//
// A visit only raises a count in memory. Each server adds its counts to one document for each domain every few
// seconds, so a flood of guesses costs neither more memory nor more writes. Counts that cannot be stored are dropped.
package unknown

import (
	"context"
	"regexp"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/domain"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	collectionName = "unknown_codes"
	// keptFor is how long a code is listed after its last visit.
	keptFor = 30 * 24 * time.Hour
	// maxListed is the length of the list that a caller gets.
	maxListed = 100
)

// Schema holds a document for each domain.
var Schema = mongodb.Schema{Name: "unknown", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: collectionName, Indexes: []mongo.IndexModel{
		mongodb.Expiring("expiresAt", 0), {Keys: mongodb.Keys("workspace")},
	}}),
}, ShardKeys: mongodb.ByID(collectionName)}

// probes matches what scanners and browsers ask of every site.
var probes = regexp.MustCompile(`(?i)(^|/)(\.|wp-(admin|content|includes|json)|cgi-bin|apple-touch-icon)|\.(php\d?|aspx?|jsp|cgi|env|ini|sql|bak|ya?ml)$`)

// Code is a code that no link has, and how often it was asked for.
type Code struct {
	Code        string    `bson:"code"`
	Visits      int64     `bson:"visits"`
	LastVisitAt time.Time `bson:"last"`
}

// site is a domain in the hands of one workspace, so that its next owner starts with an empty list.
// Both fields are empty for the default domain.
type site struct {
	host      string
	workspace auth.WorkspaceID
}

func siteOf(host string, workspace auth.WorkspaceID) site {
	if host == "" {
		return site{}
	}
	return site{host, workspace}
}

func (s site) id() string { return s.host + " " + string(s.workspace) }

// Options are what [Codes] depends on. All are required.
type Options struct {
	DB      *mongo.Database
	Domains *domain.Store
	// Targets returns the link or tombstone behind each key that has one.
	Targets func(context.Context, []link.ID) (map[link.ID]link.Target, error)
	Now     func() time.Time
}

// Codes counts and lists unknown codes. It is safe for concurrent use.
type Codes struct {
	opts    Options
	sites   *mongo.Collection
	pending *tally
}

// New does no I/O. A server must also call [Codes.Run].
func New(opts Options) *Codes {
	return &Codes{opts: opts, sites: opts.DB.Collection(collectionName), pending: newTally()}
}

// Note counts a visit to a code that no link has. It calls no store.
func (c *Codes) Note(on *domain.Site, code string) {
	if !probes.MatchString(code) {
		c.pending.add(siteOf(on.Host, on.Workspace), code, c.opts.Now())
	}
}

// List returns a domain's most visited codes that still lead nowhere. It needs [auth.ReadLinks] as well as
// [auth.ReadStats], because a mistyped code gives the right one away. The default domain needs [auth.Admin] instead.
func (c *Codes) List(ctx context.Context, caller auth.Caller, id domain.ID) ([]Code, error) {
	if !caller.Has(auth.Admin) {
		if err := caller.Require(auth.ReadLinks, auth.ReadStats); err != nil {
			return nil, err
		}
	}
	d, err := c.opts.Domains.Get(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	at := siteOf(d.Host, d.Workspace)
	if id == domain.DefaultID {
		at = site{}
	}
	if err := c.store(ctx, at); err != nil {
		return nil, err
	}
	stored, err := mongodb.FindOne[document](ctx, c.sites, bson.M{"_id": at.id()}, nil)
	if err != nil {
		return nil, err
	}
	codes := merge(stored.Codes, nil, c.opts.Now())
	keys := make([]link.ID, len(codes))
	for i, code := range codes {
		keys[i] = link.Key(at.host, code.Code)
	}
	known, err := c.opts.Targets(ctx, keys)
	codes = slices.DeleteFunc(codes, func(code Code) bool {
		_, found := known[link.Key(at.host, code.Code)]
		return found
	})
	return codes[:min(len(codes), maxListed)], err
}

// EraseWorkspace erases the lists of a workspace's domains. It does not authorise.
func (c *Codes) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	_, err = c.sites.DeleteMany(ctx, bson.M{"workspace": workspace})
	return err == nil, fault.Wrap(err, "erase unknown codes")
}
