package link

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

// A deleted link keeps its document, history and clicks while it is in the trash. Only the methods
// of the trash and the blocks reach it there.

// Trashed is a link in the trash.
type Trashed struct {
	*Link
	DeletedAt, ErasesAt time.Time
	DeletedBy           Actor
}

// Delete moves the link to the trash.
func (s *Store) Delete(ctx context.Context, caller auth.Caller, id ID) error {
	return s.DeleteIfAt(ctx, caller, id, nil)
}

// DeleteIfAt is [Store.Delete] for a link that must be at the revision, unless that is nil.
func (s *Store) DeleteIfAt(ctx context.Context, caller auth.Caller, id ID, revision *int64) error {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return err
	}
	refusals, err := s.removeAll(ctx, []ID{id}, s.deletion(caller, revision))
	if err != nil {
		return err
	}
	return refusals[0]
}

func (s *Store) deletion(caller auth.Caller, revision *int64) rewriting {
	return rewriting{caller: caller, alter: func(d *document, now time.Time) error {
		d.trash(actorOf(caller), now, s.trashRetention)
		return d.expect(revision)
	}}
}

func (d *document) trash(by Actor, now time.Time, retention time.Duration) {
	d.Deleted, d.DeletedAt, d.DeletedBy, d.DueAt = true, now, by, now.Add(retention)
	// The worker has nothing more to do for it.
	d.ScreenedAt, d.ScreenedWith, d.TitleAskedAt = 0, 0, time.Time{}
}

// Recover takes links out of the trash, as they were but for the blocks and the time that have come
// since. Its results are like those of [Store.UpdateMany].
func (s *Store) Recover(ctx context.Context, caller auth.Caller, ids []ID) ([]Result, error) {
	if err := checkBulk(caller, auth.ChangeLinks, ids); err != nil {
		return nil, err
	}
	return s.editAll(ctx, ids, rewriting{caller: caller, trashed: true, charged: true, alter: func(d *document, now time.Time) error {
		d.Deleted, d.DeletedAt, d.DeletedBy, d.UpdatedAt = false, time.Time{}, Actor{}, now
		s.screenAgain(d, now)
		return nil
	}})
}

// Trash returns a page of the caller's deleted links that can be recovered, the latest deleted first.
func (s *Store) Trash(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Trashed], error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return paging.Page[Trashed]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	page, err := paging.FindBy[*document](ctx, s.links, "deletedAt", inTrash(caller.Workspace), request,
		options.Find().SetHint(byDeletion).SetProjection(withoutWords))
	return paging.Map(page, func(d *document) Trashed {
		return Trashed{Link: d.link(s.home), DeletedAt: d.DeletedAt, ErasesAt: d.DueAt, DeletedBy: d.DeletedBy}
	}), err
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

// LocateTrashed is [Store.Locate] for a link in the trash.
func (s *Store) LocateTrashed(ctx context.Context, caller auth.Caller, scope auth.Scope, domain, code string) (Located, error) {
	if err := caller.Require(scope); err != nil {
		return Located{}, err
	}
	host, ok := s.home.hostOf(domain)
	if !ok {
		return Located{}, notInTrash("domain")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d, err := s.holderOf(ctx, host, code)
	if err != nil {
		return Located{}, err
	}
	if !d.trashedIn(caller.Workspace) {
		return Located{}, notInTrash("code")
	}
	return Located{ID: d.ID, CreatedAt: d.CreatedAt.time()}, nil
}

func (d *document) trashedIn(workspace auth.WorkspaceID) bool {
	return d != nil && !d.DeletedAt.IsZero() && d.Workspace == workspace
}

func notInTrash(field string) error {
	return fault.New(fault.NotFound, "The trash has no link with this %s. It may not be deleted, or may have been erased.", field).On(field)
}
