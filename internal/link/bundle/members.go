package bundle

import (
	"context"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// MaxLinks is how many links a bundle holds. A tag is the way to group more.
const MaxLinks = 1000

// maxWithTrash leaves room to delete all of a bundle's links and add as many.
const maxWithTrash = 2 * MaxLinks

var errTooMany = fault.New(fault.LimitExceeded, "A bundle can hold %d links. Use a tag to group more.", MaxLinks).On("linkIds")

// Links returns a page of the bundle's links in their order, and how many it has in all.
func (s *Store) Links(ctx context.Context, caller auth.Caller, b *Bundle, request paging.Request) (page paging.Page[*link.Link], total int, err error) {
	if err := b.require(caller, auth.ReadLinks); err != nil {
		return page, 0, err
	}
	if err := request.CheckSize(); err != nil {
		return page, 0, err
	}
	start := slices.Index(b.Links, link.ParseID(request.After)) + 1
	if request.After != "" && start == 0 {
		return page, 0, fault.New(fault.BadRequest, "This is not the cursor of a link in this bundle. Start again from the first page.").On("after")
	}
	live, err := s.live(ctx, b)
	if err != nil {
		return page, 0, err
	}
	total = len(live)
	rest := slices.DeleteFunc(live, func(id link.ID) bool { return slices.Contains(b.Links[:start], id) })
	rest, page.More = rest[:min(request.First, len(rest))], len(rest) > request.First
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	found, err := s.links.FindLiveLinks(ctx, b.Workspace, rest)
	for _, id := range rest {
		if l := found[id]; l != nil {
			page.Items, page.Cursors = append(page.Items, l), append(page.Cursors, id.Public())
		}
	}
	return page, total, err
}

// AddLinks puts links at the end of a bundle. One that is already there keeps its place.
func (s *Store) AddLinks(ctx context.Context, caller auth.Caller, id string, links []link.ID) (*Bundle, error) {
	return s.revise(ctx, caller, id, func(ctx context.Context, b *Bundle) error {
		return s.setLinks(ctx, b, b.Links, links)
	})
}

// RemoveLinks takes links out of a bundle, and passes over those that are not in it.
func (s *Store) RemoveLinks(ctx context.Context, caller auth.Caller, id string, links []link.ID) (*Bundle, error) {
	return s.revise(ctx, caller, id, func(_ context.Context, b *Bundle) error {
		if len(links) > MaxLinks {
			return errTooMany
		}
		b.Links = slices.DeleteFunc(b.Links, func(member link.ID) bool { return slices.Contains(links, member) })
		return nil
	})
}

// SetShown says whether the public page lists one of the bundle's links although it has a password,
// a cap or a secret code. The choice ends when the link leaves the bundle.
func (s *Store) SetShown(ctx context.Context, caller auth.Caller, id string, member link.ID, shown bool) (*Bundle, error) {
	return s.revise(ctx, caller, id, func(_ context.Context, b *Bundle) error {
		if !slices.Contains(b.Links, member) {
			return fault.New(fault.NotFound, "The bundle has no link with this id. Add the link first.").On("linkId")
		}
		if b.Shown = slices.DeleteFunc(b.Shown, func(id link.ID) bool { return id == member }); shown {
			b.Shown = append(b.Shown, member)
		}
		return nil
	})
}

// setLinks sets the bundle's links to kept followed by added. A deleted link is dropped from kept,
// and is an error in added. The bundle's links that are in the trash keep their places, in case
// they are recovered.
func (s *Store) setLinks(ctx context.Context, b *Bundle, kept, added []link.ID) error {
	if len(added) > maxWithTrash {
		return errTooMany
	}
	// Each link is read only once, so the checks below agree even if it is deleted or recovered meanwhile.
	deleted, err := s.trashStatus(ctx, b.Workspace, slices.Concat(b.Links, added))
	if err != nil {
		return err
	}
	live := deleted.live
	if i := slices.IndexFunc(added, func(id link.ID) bool { return !live(id) }); i >= 0 {
		return fault.New(fault.NotFound, "Item %d of the list is no link of this workspace. It may have been deleted.", i+1).On("linkIds")
	}
	ids := []link.ID{}
	for _, id := range slices.Concat(kept, added) {
		if live(id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	// Recovered links may have overfilled the bundle, which can then change but not grow.
	had := slices.DeleteFunc(slices.Clone(b.Links), func(id link.ID) bool { return !live(id) })
	if len(ids) > max(MaxLinks, len(had)) {
		return errTooMany
	}
	place := 0
	for _, id := range b.Links {
		inTrash, exists := deleted[id]
		if !exists {
			continue
		}
		if inTrash {
			ids = slices.Insert(ids, min(place, len(ids)), id)
		}
		place++
	}
	if len(ids) > maxWithTrash {
		return fault.New(fault.LimitExceeded, "A bundle can hold %d links, counting those in the trash. Erase some of those, or make another bundle.", maxWithTrash).On("linkIds")
	}
	b.Links = ids
	return nil
}

// trashStatus says of each link whether it is in the trash. It lacks those that are erased or
// another workspace's.
type trashStatus map[link.ID]bool

func (d trashStatus) live(id link.ID) bool {
	inTrash, exists := d[id]
	return exists && !inTrash
}

func (s *Store) trashStatus(ctx context.Context, workspace auth.WorkspaceID, ids []link.ID) (trashStatus, error) {
	deleted := trashStatus{}
	return deleted, s.links.EachOf(ctx, ids, func(l *link.Link) {
		if l.Workspace == workspace {
			deleted[l.ID] = l.Deleted
		}
	})
}

// live returns a bundle's links in order, less those that are deleted.
func (s *Store) live(ctx context.Context, b *Bundle) ([]link.ID, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	deleted, err := s.trashStatus(ctx, b.Workspace, b.Links)
	return slices.DeleteFunc(slices.Clone(b.Links), func(id link.ID) bool { return !deleted.live(id) }), err
}
