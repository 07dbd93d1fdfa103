package link

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/text/unicode/norm"

	"hopline/internal/auth"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// answer returns a link that the request keeps until it ends.
func (s *Store) answer(ctx context.Context, d *document) (*Link, error) {
	if err := admission.KeepStored(ctx, d.size); err != nil {
		return nil, err
	}
	return d.link(s.home), nil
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

// Many returns those of the links that are the workspace's and not deleted, whole. It does not authorise.
// It is for at most a page of an answer. A reader of more links takes [Store.WithTrash].
func (s *Store) Many(ctx context.Context, workspace auth.WorkspaceID, ids []ID) (map[ID]*Link, error) {
	links := make(map[ID]*Link, len(ids))
	err := eachByID(ctx, s.links, ids, withoutWords, func(d *document) (err error) {
		if d.liveIn(workspace) {
			links[d.ID], err = s.answer(ctx, d)
		}
		return err
	})
	return links, err
}

func (s *Store) findLive(ctx context.Context, workspace auth.WorkspaceID, id ID) (*document, error) {
	d, err := s.find(ctx, id)
	if err == nil && !d.liveIn(workspace) {
		return nil, notFound("id")
	}
	return d, err
}

// find returns nil for a key that nothing holds.
func (s *Store) find(ctx context.Context, key ID) (*document, error) {
	return findOne(ctx, s.links, key, options.Find().SetProjection(withoutWords))
}

// findIDs returns the ids of up to limit matches, in the order of the index.
func (s *Store) findIDs(ctx context.Context, filter bson.M, index string, limit int) ([]ID, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	docs, err := mongodb.FindAll[struct {
		ID ID `bson:"_id"`
	}](ctx, s.links, filter, options.Find().SetHint(index).SetProjection(bson.M{"_id": 1}).
		SetLimit(int64(limit)).SetBatchSize(int32(min(limit, math.MaxInt32))))
	ids := make([]ID, len(docs))
	for i, d := range docs {
		ids[i] = d.ID
	}
	return ids, err
}

// WithTrash returns the links of any workspace without their routing plans. Those in the trash are marked as deleted.
// It does not authorise.
func (s *Store) WithTrash(ctx context.Context, ids []ID) (map[ID]*Link, error) {
	return s.findLinks(ctx, ids, withoutPlan)
}

// EachOf shows visit each of the links that [Store.WithTrash] finds, once and in no set order. It holds only
// a few in memory, so visit should keep no more of one than it needs.
func (s *Store) EachOf(ctx context.Context, ids []ID, visit func(*Link)) error {
	const atOnce = 100
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), atOnce) {
		found, err := s.WithTrash(ctx, some)
		if err != nil {
			return err
		}
		for _, l := range found {
			visit(l)
		}
	}
	return nil
}

// Across is [Store.WithTrash] with every destination. It leaves out only the conditions of rules.
func (s *Store) Across(ctx context.Context, ids []ID) (map[ID]*Link, error) {
	return s.findLinks(ctx, ids, withoutConditions)
}

func (s *Store) findLinks(ctx context.Context, ids []ID, fields any) (map[ID]*Link, error) {
	links := make(map[ID]*Link, len(ids))
	err := eachByID(ctx, s.links, ids, fields, func(d *document) error {
		if d.PointsTo == "" && !d.erased() {
			links[d.ID] = d.link(s.home)
		}
		return nil
	})
	return links, err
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
	return s.answer(ctx, d)
}

// Tagged returns up to limit of the workspace's links that carry the tag, clicked or not.
func (s *Store) Tagged(ctx context.Context, workspace auth.WorkspaceID, tag string, limit int) ([]ID, error) {
	return s.findIDs(ctx, bson.M{"workspace": workspace, "facets": tagFacet(NormalTag(tag))}, byAge, limit)
}

// InTrash returns those of the links that are in the workspace's trash, from an index alone. It does not authorise.
func (s *Store) InTrash(ctx context.Context, workspace auth.WorkspaceID, ids []ID) ([]ID, error) {
	filter := inTrash(workspace)
	filter["_id"] = bson.M{"$in": ids}
	return s.findIDs(ctx, filter, byDeletion, len(ids))
}

func inTrash(workspace auth.WorkspaceID) bson.M {
	return bson.M{"workspace": workspace, "deletedAt": bson.M{"$gt": time.Time{}}}
}
