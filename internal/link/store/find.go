package store

import (
	"context"
	"math"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/text/unicode/norm"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// LinkForAnswer returns the link, and counts its size against the memory of the request, which holds it until it ends.
func (s *Store) LinkForAnswer(ctx context.Context, d *Document) (*link.Link, error) {
	if err := admission.UseMemoryForStored(ctx, d.Size); err != nil {
		return nil, err
	}
	return d.Link(s.Home), nil
}

// FindByCode returns the link or tombstone that has the code on the host, in whichever workspace, or nil.
func (s *Store) FindByCode(ctx context.Context, host, code string) (*Document, error) {
	code = norm.NFC.String(code)
	d, err := s.Find(ctx, link.Key(host, code))
	if d != nil && d.PointsTo != "" {
		d, err = s.Find(ctx, d.PointsTo)
	}
	if err != nil || d == nil || !slices.Contains(d.AllCodes(), code) {
		return nil, err
	}
	return d, nil
}

// FindLiveLinks returns those of the links that are the workspace's and not deleted, whole. It does not authorise.
// It is for at most a page of an answer. A reader of more links takes [Store.EachOf].
func (s *Store) FindLiveLinks(ctx context.Context, workspace auth.WorkspaceID, ids []link.ID) (map[link.ID]*link.Link, error) {
	links := make(map[link.ID]*link.Link, len(ids))
	err := EachByID(ctx, s.Collection, ids, WithoutIndexFields, func(d *Document) (err error) {
		if d.LiveIn(workspace) {
			links[d.ID], err = s.LinkForAnswer(ctx, d)
		}
		return err
	})
	return links, err
}

// FindLive returns a link that is the workspace's and not deleted. Any other is NOT_FOUND.
// The projection fields may be nil, which also reads the events in the link's outbox.
func (s *Store) FindLive(ctx context.Context, workspace auth.WorkspaceID, id link.ID, fields any) (*Document, error) {
	d, err := s.findOne(ctx, id, fields)
	if err == nil && !d.LiveIn(workspace) {
		return nil, link.NotFound("id")
	}
	return d, err
}

// Find returns the link, tombstone or pointer that is stored under a key, or nil.
func (s *Store) Find(ctx context.Context, key link.ID) (*Document, error) {
	return s.findOne(ctx, key, WithoutIndexFields)
}

func (s *Store) findOne(ctx context.Context, key link.ID, fields any) (found *Document, err error) {
	err = EachDocument(ctx, s.Collection, bson.M{"_id": key}, options.Find().SetProjection(fields), func(d *Document) error {
		found = d
		return nil
	})
	return found, err
}

// FindIDs returns the ids of up to limit matches, in the order of the index.
func (s *Store) FindIDs(ctx context.Context, filter bson.M, index string, limit int) ([]link.ID, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	docs, err := mongodb.FindAll[struct {
		ID link.ID `bson:"_id"`
	}](ctx, s.Collection, filter, options.Find().SetHint(index).SetProjection(bson.M{"_id": 1}).
		SetLimit(int64(limit)).SetBatchSize(int32(min(limit, math.MaxInt32))))
	ids := make([]link.ID, len(docs))
	for i, d := range docs {
		ids[i] = d.ID
	}
	return ids, err
}

// EachOf calls visit for each of the links, of any workspace and in the trash too, once and in no set order.
// The links lack their routes. Only a few are in memory at a time, so visit should keep no more of one than it needs.
func (s *Store) EachOf(ctx context.Context, ids []link.ID, visit func(*link.Link)) error {
	const atOnce = 100
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), atOnce) {
		if err := s.eachLink(ctx, some, withoutRoutes, visit); err != nil {
			return err
		}
	}
	return nil
}

// FindWithDestinations returns the links, of any workspace and in the trash too. It leaves out only the conditions of their rules.
func (s *Store) FindWithDestinations(ctx context.Context, ids []link.ID) (map[link.ID]*link.Link, error) {
	links := make(map[link.ID]*link.Link, len(ids))
	return links, s.eachLink(ctx, ids, withoutConditions, func(l *link.Link) { links[l.ID] = l })
}

func (s *Store) eachLink(ctx context.Context, ids []link.ID, fields any, visit func(*link.Link)) error {
	return EachByID(ctx, s.Collection, ids, fields, func(d *Document) error {
		if d.PointsTo == "" && !d.erased() {
			visit(d.Link(s.Home))
		}
		return nil
	})
}

// Resolve returns the link behind a pasted short URL, with or without its scheme, or behind a bare code, as a visit would find it.
// Anything else is NOT_FOUND, on the field "url". It does not authorise.
func (s *Store) Resolve(ctx context.Context, shortURL string) (*link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	host, path := s.Home.ParseShortURL(shortURL)
	key := link.Key(host, path)
	met, err := s.FindVisited(ctx, []link.ID{key}, WithoutIndexFields)
	if err != nil {
		return nil, err
	}
	d := met[key]
	if d == nil || d.Deleted {
		return nil, fault.New(fault.NotFound, "This is not a short link of this site. Paste it in full, like %s.", s.Home.ShortURL("", "abc123")).On("url")
	}
	return s.LinkForAnswer(ctx, d)
}

// Tagged returns up to limit of the workspace's links that carry the tag, clicked or not.
func (s *Store) Tagged(ctx context.Context, workspace auth.WorkspaceID, tag string, limit int) ([]link.ID, error) {
	return s.FindIDs(ctx, bson.M{"workspace": workspace, "facets": TagFacet(link.NormalTag(tag))}, ByAge, limit)
}

// ReadInOrder returns up to limit live links that match, sorted by a field of the index, without the conditions of their rules.
func (s *Store) ReadInOrder(ctx context.Context, filter bson.M, index, order string, limit int) ([]*link.Link, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	filter["deleted"] = nil
	docs, err := mongodb.FindAll[*Document](ctx, s.Collection, filter,
		options.Find().SetHint(index).SetSort(mongodb.Keys(order)).SetLimit(int64(limit)).SetProjection(withoutConditions))
	links := make([]*link.Link, len(docs))
	for i, d := range docs {
		links[i] = d.Link(s.Home)
	}
	return links, err
}
