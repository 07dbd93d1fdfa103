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
