package service

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// A deleted link keeps its document, history and clicks while it is in the trash. Only the methods
// of the trash and the blocks reach it there.

// Trashed is a link in the trash.
type Trashed struct {
	*link.Link
	DeletedAt, ErasesAt time.Time
	DeletedBy           link.Actor
}

// Delete moves the link to the trash. It must be at the revision, unless that is nil.
func (s *Service) Delete(ctx context.Context, caller auth.Caller, id link.ID, revision *int64) error {
	_, err := s.rewriteOne(ctx, id, s.deletion(caller, revision))
	return err
}

func (s *Service) deletion(caller auth.Caller, revision *int64) store.RewriteOptions {
	return store.RewriteOptions{Caller: caller, Alter: func(d *store.Document, now time.Time) error {
		d.Trash(link.ActorOf(caller), now, s.store.TrashRetention)
		return d.CheckRevision(revision)
	}}
}

// Recover takes links out of the trash, as they were but for the blocks and the time that have come
// since. Its results are like those of [Service.UpdateMany].
func (s *Service) Recover(ctx context.Context, caller auth.Caller, ids []link.ID) ([]link.Result, error) {
	if err := checkBulk(caller, auth.ChangeLinks, ids); err != nil {
		return nil, err
	}
	how := chargedEdit(caller, func(d *store.Document, now time.Time) error {
		d.Deleted, d.DeletedAt, d.DeletedBy, d.UpdatedAt = false, time.Time{}, link.Actor{}, now
		s.store.ScreenAgain(d, now)
		return nil
	})
	how.Trashed = true
	return s.rewriteEach(ctx, ids, how)
}

// Trash returns a page of the caller's deleted links that can be recovered, the latest deleted first.
func (s *Service) Trash(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Trashed], error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return paging.Page[Trashed]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	page, err := paging.FindBy[*store.Document](ctx, s.store.Collection, "deletedAt", store.TrashFilter(caller.Workspace), request,
		options.Find().SetHint(store.ByDeletion).SetProjection(store.WithoutIndexFields))
	return paging.Map(page, func(d *store.Document) Trashed {
		return Trashed{Link: d.Link(s.store.Home), DeletedAt: d.DeletedAt, ErasesAt: d.DueAt, DeletedBy: d.DeletedBy}
	}), err
}

// LocateTrashed is [Service.Locate] for a link in the trash.
func (s *Service) LocateTrashed(ctx context.Context, caller auth.Caller, scope auth.Scope, domain, code string) (Located, error) {
	if err := caller.Require(scope); err != nil {
		return Located{}, err
	}
	host, ok := s.store.Home.HostOf(domain)
	if !ok {
		return Located{}, link.NotInTrash("domain")
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.store.FindByCode(ctx, host, code)
	if err != nil {
		return Located{}, err
	}
	if d == nil || d.DeletedAt.IsZero() || d.Workspace != caller.Workspace {
		return Located{}, link.NotInTrash("code")
	}
	return Located{ID: d.ID, CreatedAt: d.CreatedAt.Time()}, nil
}

// EraseScope returns the scope that the caller needs to erase links.
func EraseScope(caller auth.Caller) auth.Scope {
	if caller.ManagesAnonymous {
		return auth.ChangeLinks
	}
	return auth.Manage
}

// Erase erases links in the trash at once, and gives each id's refusal, or nil.
// Their histories and clicks follow within seconds, and so do the entries in the audit log.
func (s *Service) Erase(ctx context.Context, caller auth.Caller, ids []link.ID) ([]error, error) {
	if err := checkBulk(caller, EraseScope(caller), ids); err != nil {
		return nil, err
	}
	return s.removeAll(ctx, ids, store.RewriteOptions{Caller: caller, Scope: EraseScope(caller), Trashed: true, Alter: func(d *store.Document, now time.Time) error {
		d.Erase(d.Authors(s.store.Home), now)
		return nil
	}})
}
