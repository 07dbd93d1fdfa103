package link

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/fault"
)

// The methods in this file read the links of every workspace, by index, and leave out deleted ones.
// But for Inspect they do not authorise: they serve moderation and the patrol, which do.

// busyClicks is how many clicks by people make a link busy. Links with fewer cost that index nothing.
const busyClicks = 10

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

// Across returns those of the links that exist.
func (s *Store) Across(ctx context.Context, ids []ID) (map[ID]*Link, error) {
	docs, err := findByID(ctx, s.links, ids)
	links := make(map[ID]*Link, len(docs))
	for id, d := range docs {
		if d.liveIn(d.Workspace) {
			links[id] = d.link(s.home)
		}
	}
	return links, err
}

// Resolve returns the link behind a pasted short URL, with or without its scheme, or behind a bare code.
// Anything else is NOT_FOUND, on the field "url".
func (s *Store) Resolve(ctx context.Context, shortURL string) (*Link, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	host, code := s.home.codeIn(shortURL)
	d, err := s.follow(ctx, host, code)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, fault.New(fault.NotFound, "This is not a short link of this site. Paste it in full, like %s.", s.home.shortURL("", "abc123")).On("url")
	}
	return d.link(s.home), nil
}

// codeIn returns the host and code in a short URL. Text that is none is taken for a code on the default domain.
func (h home) codeIn(text string) (host, code string) {
	text = strings.TrimSpace(text)
	for _, address := range []string{text, "//" + text} {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Path == "" {
			continue
		}
		if h.named(u.Host) {
			return "", strings.Trim(strings.TrimPrefix(u.Path, h.path+"/"), "/")
		}
		if host, ok := h.hostOf(u.Hostname()); ok && h.domains != nil && h.domains.Serves(host) {
			return host, strings.Trim(u.Path, "/")
		}
	}
	return "", strings.Trim(text, "/")
}

// Mark is a place in the order in which destinations were set: a time in Unix nanoseconds.
type Mark int64

// MarkAt returns the place of a time.
func MarkAt(t time.Time) Mark { return Mark(stampAt(t)) }

// Time returns when the place was reached.
func (m Mark) Time() time.Time { return stamp(m).time() }

// Fresh returns the links that were created, or given another destination, after the mark, oldest first.
// Pass the last one's [Link.Mark] to go on. A page has about limit links, and fewer only if it is the last.
// A mark is made by a server's clock just before its write, so a reader must stay behind or look back.
func (s *Store) Fresh(ctx context.Context, after Mark, limit int) ([]*Link, error) {
	links, err := s.walk(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, byScreening, "screenedAt", limit)
	if err != nil || len(links) == 0 || len(links) < limit {
		return links, err
	}
	// Two servers can make the same mark, and a page must not end between their links.
	last := links[len(links)-1].Mark
	tied, err := s.walk(ctx, bson.M{"screenedAt": last}, byScreening, "screenedAt", sweepPage)
	return append(slices.DeleteFunc(links, func(l *Link) bool { return l.Mark == last }), tied...), err
}

// Busy returns up to limit links that 10 or more people have clicked, and someone since that time,
// the latest clicked first.
func (s *Store) Busy(ctx context.Context, since time.Time, limit int) ([]*Link, error) {
	return s.walk(ctx, bson.M{"people": bson.M{"$gte": busyClicks}, "latest": bson.M{"$gte": since.Truncate(time.Minute)}}, byActivity, "-latest", limit)
}

// All returns up to limit links in the order of their ids. For the first page after is empty.
func (s *Store) All(ctx context.Context, after ID, limit int) ([]*Link, error) {
	return s.walk(ctx, bson.M{"_id": bson.M{"$gt": after}, "state": exists}, byID, "_id", limit)
}

// CountFresh counts the links that [Store.Fresh] has still to give after the mark, up to [MaxCount].
func (s *Store) CountFresh(ctx context.Context, after Mark) (int, error) {
	ids, err := s.findIDs(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, byScreening, MaxCount)
	return len(ids), err
}

func (s *Store) walk(ctx context.Context, filter bson.M, index, order string, limit int) ([]*Link, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	docs, err := database.FindAll[*document](ctx, s.links, filter,
		options.Find().SetHint(index).SetSort(database.Keys(order)).SetLimit(int64(limit)).SetProjection(withoutWords))
	links := make([]*Link, len(docs))
	for i, d := range docs {
		links[i] = d.link(s.home)
	}
	return links, err
}
