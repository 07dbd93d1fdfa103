package service

import (
	"context"
	"reflect"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Update changes the fields that the edit gives, and returns the link as it then is, or nil to a caller
// who may not read links. Simultaneous edits of different fields all take effect.
func (s *Service) Update(ctx context.Context, caller auth.Caller, id link.ID, edit link.Edit) (*link.Link, error) {
	how, err := s.editing(ctx, caller, BulkEdit{Edit: edit})
	if err != nil {
		return nil, err
	}
	return s.rewriteOne(ctx, id, how)
}

// editing resolves an edit, and returns the rewrite that applies it.
func (s *Service) editing(ctx context.Context, caller auth.Caller, bulk BulkEdit) (how store.RewriteOptions, err error) {
	bulk.Edit, err = s.resolved(ctx, caller, bulk.Edit)
	// An edit that disables the link and does nothing else is always free.
	disabling := link.Edit{Settings: link.Settings{Disabled: true}, ExpectedRevision: bulk.Edit.ExpectedRevision}
	free := reflect.DeepEqual(bulk.Edit, disabling) && len(bulk.AddTags)+len(bulk.RemoveTags) == 0
	how = chargedEdit(caller, func(d *store.Document, now time.Time) error {
		_, err := s.store.Change(d, bulk.editOf(d), now)
		return err
	})
	how.Charged, how.Disables = !free, free
	return how, err
}

// chargedEdit returns the rewrite for a change that costs the caller an edit, and whose answer has the links.
func chargedEdit(caller auth.Caller, alter store.Alteration) store.RewriteOptions {
	return store.RewriteOptions{Caller: caller, Charged: true, Hold: admission.UseMemoryForStored, Alter: alter}
}

// Promote ends a split: the variant's URL becomes the link's own, and the variants are removed.
func (s *Service) Promote(ctx context.Context, caller auth.Caller, id link.ID, variantID string) (*link.Link, error) {
	return s.rewriteOne(ctx, id, chargedEdit(caller, func(d *store.Document, now time.Time) error {
		winner, ok := d.Settings.Variant(variantID)
		if !ok {
			return fault.New(fault.NotFound, "The link has no variant with this id. It may have been promoted or removed.").On("variantId")
		}
		_, err := s.store.Change(d, link.Edit{Settings: link.Settings{URL: winner.URL}, Blanks: link.Null("variants")}, now)
		return err
	}))
}

// rewriteOne is [Service.rewriteEach] for one link, with its refusal as the error.
func (s *Service) rewriteOne(ctx context.Context, id link.ID, how store.RewriteOptions) (*link.Link, error) {
	results, err := s.rewriteEach(ctx, []link.ID{id}, how)
	if err != nil {
		return nil, err
	}
	return results[0].Link, results[0].Err
}

// removeAll is [Service.rewriteEach] for deleting and erasing, which answer with each id's refusal, or nil.
func (s *Service) removeAll(ctx context.Context, ids []link.ID, how store.RewriteOptions) ([]error, error) {
	results, err := s.rewriteEach(ctx, ids, how)
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(results))
	for i, result := range results {
		refusals[i] = result.Err
	}
	return refusals, nil
}

// rewriteEach is [store.Store.Rewrite] for a caller who waits. It gives one result for each id, in order,
// and changes each link once, however often its id is given.
func (s *Service) rewriteEach(ctx context.Context, ids []link.ID, how store.RewriteOptions) ([]link.Result, error) {
	how.Timeout = mongodb.Timeout
	outcomes, err := s.store.Rewrite(ctx, ids, how)
	if err != nil {
		return nil, store.OverQuotaOn("ids", err)
	}
	results := make([]link.Result, len(ids))
	for i, id := range ids {
		switch done, found := outcomes[id]; {
		case done.Doc != nil && how.Caller.Has(auth.ReadLinks): // An empty edit must not be a way to read a link.
			results[i].Link = done.Doc.Link(s.store.Home)
		case found:
			results[i].Err = done.Err
		case how.Trashed:
			results[i].Err = link.NotInTrash("id")
		default:
			results[i].Err = link.NotFound("id")
		}
	}
	return results, nil
}
