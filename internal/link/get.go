package link

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/text/unicode/norm"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/fault"
	"hopline/internal/outbox"
	"hopline/internal/shortcode"
)

// withoutWords leaves out the bulk of a document. Every write derives the words anew, and keeps the stored events.
var withoutWords = bson.M{"words": 0, "sharedWords": 0, "facets": 0, "hosts": 0, outbox.Field: 0}

// Get returns a link. One that is deleted or another workspace's is NOT_FOUND.
func (s *Store) Get(ctx context.Context, caller access.Caller, id ID) (*Link, error) {
	if err := caller.Require(access.ReadLinks); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d, err := s.findLive(ctx, caller.Workspace, id)
	if err != nil {
		return nil, err
	}
	return d.link(s.home), nil
}

// GetByCode is [Store.Get] by any of a link's codes. An empty domain is the default one.
func (s *Store) GetByCode(ctx context.Context, caller access.Caller, domain, code string) (*Link, error) {
	if err := caller.Require(access.ReadLinks); err != nil {
		return nil, err
	}
	d, err := s.findByCode(ctx, caller.Workspace, domain, code)
	if err != nil {
		return nil, err
	}
	return d.link(s.home), nil
}

func (s *Store) findByCode(ctx context.Context, workspace access.WorkspaceID, domain, code string) (*document, error) {
	host, ok := s.home.hostOf(domain)
	if !ok {
		return nil, notFound("domain")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d, err := s.follow(ctx, host, code)
	switch {
	case err != nil || d.liveIn(workspace):
		return d, err
	case host != "" && s.checkDomain(ctx, workspace, host) != nil:
		return nil, notFound("domain")
	default:
		return nil, notFound("code")
	}
}

// follow returns the live link that has the code on the host, in whichever workspace, or nil.
func (s *Store) follow(ctx context.Context, host, code string) (*document, error) {
	d, err := s.holderOf(ctx, host, code)
	if d == nil || d.Deleted {
		return nil, err
	}
	return d, nil
}

// holderOf is [Store.follow] for deleted links too.
func (s *Store) holderOf(ctx context.Context, host, code string) (*document, error) {
	code = norm.NFC.String(code)
	d, err := s.find(ctx, Key(host, code))
	if d != nil && d.PointsTo != "" {
		d, err = s.find(ctx, d.PointsTo)
	}
	if err != nil || d == nil || !slices.Contains(d.codes(), code) {
		return nil, err
	}
	return d, nil
}

// Many returns those of the links that are the workspace's and not deleted. It does not authorise.
func (s *Store) Many(ctx context.Context, workspace access.WorkspaceID, ids []ID) (map[ID]*Link, error) {
	links, err := s.Across(ctx, ids)
	maps.DeleteFunc(links, func(_ ID, l *Link) bool { return l.Workspace != workspace })
	return links, err
}

func (s *Store) findLive(ctx context.Context, workspace access.WorkspaceID, id ID) (*document, error) {
	d, err := s.find(ctx, id)
	if err == nil && !d.liveIn(workspace) {
		return nil, notFound("id")
	}
	return d, err
}

// find returns nil for a key that nothing holds.
func (s *Store) find(ctx context.Context, key ID) (*document, error) {
	docs, err := findByID(ctx, s.links, []ID{key})
	return docs[key], err
}

func findByID(ctx context.Context, links *mongo.Collection, keys []ID) (map[ID]*document, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	docs, err := database.FindAll[*document](ctx, links, bson.M{"_id": bson.M{"$in": keys}}, options.Find().SetProjection(withoutWords))
	byKey := make(map[ID]*document, len(docs))
	for _, d := range docs {
		byKey[d.ID] = d
	}
	return byKey, err
}

// findIDs returns the ids of up to limit matches, in the order of the index.
func (s *Store) findIDs(ctx context.Context, filter bson.M, index string, limit int) ([]ID, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	docs, err := database.FindAll[struct {
		ID ID `bson:"_id"`
	}](ctx, s.links, filter, options.Find().SetHint(index).SetProjection(bson.M{"_id": 1}).
		SetLimit(int64(limit)).SetBatchSize(int32(min(limit, math.MaxInt32))))
	ids := make([]ID, len(docs))
	for i, d := range docs {
		ids[i] = d.ID
	}
	return ids, err
}

// Located is enough of a link to change it or to ask for its statistics, and tells nothing of where it leads.
type Located struct {
	ID        ID
	CreatedAt time.Time
}

// Locate is [Store.GetByCode] for a caller who may not read links, but has the scope for what comes next.
func (s *Store) Locate(ctx context.Context, caller access.Caller, scope access.Scope, domain, code string) (Located, error) {
	if err := caller.Require(scope); err != nil {
		return Located{}, err
	}
	d, err := s.findByCode(ctx, caller.Workspace, domain, code)
	if err != nil {
		return Located{}, err
	}
	return Located{ID: d.ID, CreatedAt: d.link(s.home).CreatedAt}, nil
}

// Across is [Store.Many] for the links of every workspace.
func (s *Store) Across(ctx context.Context, ids []ID) (map[ID]*Link, error) {
	links, err := s.WithTrash(ctx, ids)
	maps.DeleteFunc(links, func(_ ID, l *Link) bool { return l.Deleted })
	return links, err
}

// WithTrash is [Store.Across] with the links that are in the trash, which are marked as deleted.
func (s *Store) WithTrash(ctx context.Context, ids []ID) (map[ID]*Link, error) {
	docs, err := findByID(ctx, s.links, ids)
	links := make(map[ID]*Link, len(docs))
	for id, d := range docs {
		if d.PointsTo == "" && !d.erased() {
			links[id] = d.link(s.home)
		}
	}
	return links, err
}

// Inspect returns any workspace's link to an admin of the installation.
func (s *Store) Inspect(ctx context.Context, caller access.Caller, id ID) (*Link, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	links, err := s.Across(ctx, []ID{id})
	if err == nil && links[id] == nil {
		return nil, fault.New(fault.NotFound, "No link has this id. It may have been deleted.").On("id")
	}
	return links[id], err
}

// Resolve returns the link behind a pasted short URL, with or without its scheme, or behind a bare code.
// Anything else is NOT_FOUND, on the field "url". It does not authorise.
func (s *Store) Resolve(ctx context.Context, shortURL string) (*Link, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	host, path := s.home.codeIn(shortURL)
	// As in a visit, the code may be followed by the preview's plus sign, or by a sentence's punctuation.
	code, _ := shortcode.FromPath(strings.TrimRight(path, "+/.,) "))
	d, err := s.follow(ctx, host, code)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, fault.New(fault.NotFound, "This is not a short link of this site. Paste it in full, like %s.", s.home.shortURL("", "abc123")).On("url")
	}
	return d.link(s.home), nil
}
