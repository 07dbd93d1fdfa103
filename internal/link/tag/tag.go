// Package tag lists a workspace's tags, and renames or removes one on all its links. It authorises every call.
package tag

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// Manager lists and changes tags. It is safe for concurrent use.
type Manager struct {
	store *store.Store
	// OnRetag, unless it is nil, is told that a tag's links are getting a name that was not in use. If to is
	// empty, the tag is being removed or merged into another.
	OnRetag func(ctx context.Context, workspace auth.WorkspaceID, from, to string) error
	// Follower, unless it is nil, is told when a renaming begins and ends. The manager that runs [Manager.TagJob] needs it too.
	Follower Follower
}

// A Follower keeps something that must go on finding a tag's links while they are renamed.
type Follower interface {
	// BeginRename is called before any link is changed, and may refuse. It may be repeated. With merges, links have the new name already.
	BeginRename(ctx context.Context, workspace auth.WorkspaceID, from, to string, merges bool) error
	// EndRename is called once every link is renamed, or it is certain that none will be. It is not called
	// for a renaming that stops halfway, until that is asked for again and finished.
	EndRename(ctx context.Context, workspace auth.WorkspaceID, from, to string, renamed bool) error
}

// New returns a manager of the store's tags.
func New(links *store.Store) *Manager { return &Manager{store: links} }

// Tag is a tag that at least one of a workspace's links carries.
type Tag struct {
	Name string
	// Links stops at [link.MaxCount], and Exact is false if there are more.
	Links int
	Exact bool
}

// Tags returns a page of the workspace's tags that begin with prefix, in the order of their code points.
// It skips from tag to tag in the index of links, so a create need not keep a list of them.
func (m *Manager) Tags(ctx context.Context, caller auth.Caller, prefix string, request paging.Request) (paging.Page[Tag], error) {
	var page paging.Page[Tag]
	if err := caller.Require(auth.ReadLinks); err != nil {
		return page, err
	}
	from, to, err := tagRange(prefix, request)
	if err != nil {
		return page, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	for {
		facet, err := m.firstFacet(ctx, caller.Workspace, from, to)
		if err != nil {
			return paging.Page[Tag]{}, err
		}
		if page.More = facet != ""; !page.More || len(page.Items) == request.First {
			return page, m.countTags(ctx, caller.Workspace, page.Items)
		}
		page.Items = append(page.Items, Tag{Name: strings.TrimPrefix(facet, store.TagFacet(""))})
		page.Cursors = append(page.Cursors, base64.RawURLEncoding.EncodeToString([]byte(facet)))
		from = justAfter(facet)
	}
}

// tagRange returns the facets [from, to) that are left for a page.
func tagRange(prefix string, request paging.Request) (from, to string, err error) {
	if err := request.CheckSize(); err != nil {
		return "", "", err
	}
	if len(prefix) > link.MaxFilterText || !utf8.ValidString(prefix) {
		return "", "", link.BadRequest("prefix", "The prefix must be valid UTF-8 of at most %d bytes.", link.MaxFilterText)
	}
	from = store.TagFacet(link.NormalTag(prefix))
	to = from + strings.Repeat(string(utf8.MaxRune), link.MaxTag+1)
	if request.After == "" {
		return from, to, nil
	}
	last, err := base64.RawURLEncoding.DecodeString(request.After)
	if err != nil || !utf8.Valid(last) || !strings.HasPrefix(string(last), store.TagFacet("")) {
		return "", "", paging.ErrCursor
	}
	return max(from, justAfter(string(last))), to, nil
}

// justAfter sorts between a facet and any other, since a tag has no control character.
func justAfter(facet string) string { return facet + "\x01" }

// firstFacet returns the workspace's lowest facet in [from, to), or "".
//
// MongoDB cannot sort by an array from its index, and unsorted, a cluster answers from any one shard.
// So it asks again below each answer, until there is none.
func (m *Manager) firstFacet(ctx context.Context, workspace auth.WorkspaceID, from, to string) (string, error) {
	for first := ""; ; to = first {
		docs, err := mongodb.FindAll[store.Document](ctx, m.store.Collection,
			bson.M{"workspace": workspace, "facets": bson.M{"$elemMatch": bson.M{"$gte": from, "$lt": to}}},
			options.Find().SetHint(store.ByAge).SetLimit(1).SetProjection(bson.M{"facets": 1}))
		if err != nil || len(docs) == 0 {
			return first, err
		}
		first = slices.Min(slices.DeleteFunc(docs[0].Facets, func(facet string) bool { return facet < from }))
	}
}

func (m *Manager) countTags(ctx context.Context, workspace auth.WorkspaceID, tags []Tag) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := range tags {
		group.Go(func() error {
			n, err := m.store.Collection.CountDocuments(ctx, bson.M{"workspace": workspace, "facets": store.TagFacet(tags[i].Name)},
				options.Count().SetHint(store.ByAge).SetLimit(link.MaxCount+1))
			tags[i].Links, tags[i].Exact = int(min(n, link.MaxCount)), n <= link.MaxCount
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("count the links of a tag: %w", err)
	}
	return nil
}
