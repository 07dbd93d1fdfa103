package screening

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/link/store"
)

// Selection names links of any workspace, those in the trash too. A link must meet every field that is set, and one must be.
type Selection struct {
	ID link.ID
	// Host, in any spelling, selects the links with a destination on it or on a subdomain.
	Host      string
	Workspace auth.WorkspaceID
}

// query returns the selection's filter and the index that serves it.
func (sel Selection) query() (filter bson.M, index string, err error) {
	filter = bson.M{}
	if sel.Workspace != "" {
		filter["workspace"], filter["facets"], index = sel.Workspace, bson.M{"$in": bson.A{store.EveryLink, store.TrashFacet}}, store.ByAge
	}
	if sel.Host != "" {
		host, err := destination.Host(sel.Host)
		if err != nil {
			return nil, "", link.Invalid("host", "This is not a host: %v. Write it like example.com.", err)
		}
		filter["hosts"], index = store.StartsWith(store.HostKey(host)), store.ByHost
	}
	if sel.ID != "" {
		filter["_id"], filter["state"], index = sel.ID, store.Exists, store.ByID
	}
	if index == "" {
		return nil, "", errors.New("a selection of links names no link, host or workspace")
	}
	return filter, index, nil
}

// rewriteSelected is [Store.reviseAll] for a selection of any size.
func (s *Screening) rewriteSelected(ctx context.Context, sel Selection, change func(*store.Document) bool) (int, error) {
	filter, index, err := sel.query()
	if err != nil {
		return 0, err
	}
	changed, err := s.RewriteMatches(ctx, filter, index, change)
	if err != nil || index != store.ByAge {
		return changed, err
	}
	// A link moves in that index when its status changes, and so may have slipped behind the first pass.
	more, err := s.RewriteMatches(ctx, filter, index, change)
	return changed + more, err
}
