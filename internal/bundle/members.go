package bundle

import (
	"context"
	"slices"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/fault"
	"hopline/internal/link"
	"hopline/internal/paging"
)

// MaxLinks is how many links a bundle holds. A tag is the way to group more.
const MaxLinks = 1000

var errTooMany = fault.New(fault.LimitExceeded, "A bundle can hold %d links. Use a tag to group more.", MaxLinks).On("linkIds")

// Links returns a page of the bundle's links in their order, and how many it has in all.
func (s *Store) Links(ctx context.Context, caller access.Caller, b *Bundle, request paging.Request) (page paging.Page[*link.Link], total int, err error) {
	if err := b.require(caller, access.ReadLinks); err != nil {
		return page, 0, err
	}
	if err := request.CheckSize(); err != nil {
		return page, 0, err
	}
	start := slices.Index(b.Links, link.ParseID(request.After)) + 1
	if request.After != "" && start == 0 {
		return page, 0, fault.New(fault.BadRequest, "after is not the cursor of a link in this bundle. Start again from the first page.").On("after")
	}
	live, err := s.live(ctx, b.Workspace, b.Links)
	if err != nil {
		return page, 0, err
	}
	total = len(live)
	rest := slices.DeleteFunc(live, func(l *link.Link) bool { return slices.Contains(b.Links[:start], l.ID) })
	page.Items, page.More = rest[:min(request.First, len(rest))], len(rest) > request.First
	for _, l := range page.Items {
		page.Cursors = append(page.Cursors, l.ID.Public())
	}
	return page, total, nil
}

// AddLinks puts links at the end of a bundle. One that is already there keeps its place.
func (s *Store) AddLinks(ctx context.Context, caller access.Caller, id string, links []link.ID) (*Bundle, error) {
	return s.revise(ctx, caller, id, func(ctx context.Context, b *Bundle) error {
		return s.setLinks(ctx, b, b.Links, links)
	})
}

// RemoveLinks takes links out of a bundle, and passes over those that are not in it.
func (s *Store) RemoveLinks(ctx context.Context, caller access.Caller, id string, links []link.ID) (*Bundle, error) {
	return s.revise(ctx, caller, id, func(_ context.Context, b *Bundle) error {
		if len(links) > MaxLinks {
			return errTooMany
		}
		b.Links = slices.DeleteFunc(b.Links, func(member link.ID) bool { return slices.Contains(links, member) })
		return nil
	})
}

// setLinks gives the bundle those of kept that still exist, then added, which all must.
func (s *Store) setLinks(ctx context.Context, b *Bundle, kept, added []link.ID) error {
	if len(added) > MaxLinks {
		return errTooMany
	}
	live, err := s.live(ctx, b.Workspace, slices.Concat(kept, added))
	if err != nil {
		return err
	}
	ids := idsOf(live)
	if i := slices.IndexFunc(added, func(id link.ID) bool { return !slices.Contains(ids, id) }); i >= 0 {
		return fault.New(fault.NotFound, "Item %d of linkIds is no link of this workspace. It may have been deleted.", i+1).On("linkIds")
	}
	if len(ids) > MaxLinks {
		return errTooMany
	}
	b.Links = ids
	return nil
}

// live returns each of the links once, in order, less those that are deleted or not the workspace's.
func (s *Store) live(ctx context.Context, workspace access.WorkspaceID, ids []link.ID) ([]*link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, database.Patience)
	defer cancel()
	found, err := s.links.Many(ctx, workspace, ids)
	if err != nil {
		return nil, err
	}
	links := make([]*link.Link, 0, len(found))
	for _, id := range ids {
		if l := found[id]; l != nil {
			links = append(links, l)
			delete(found, id)
		}
	}
	return links, nil
}

func idsOf(links []*link.Link) []link.ID {
	ids := make([]link.ID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	return ids
}
