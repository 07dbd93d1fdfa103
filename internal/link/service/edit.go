package service

import (
	"context"
	"reflect"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
)

// Update changes the fields that are present, and returns the link as it then is, or nil to a caller
// who may not read links. Simultaneous edits of different fields all take effect.
func (s *Service) Update(ctx context.Context, caller auth.Caller, id link.ID, edit link.Edit) (*link.Link, error) {
	edit, err := s.resolved(ctx, caller, edit)
	if err != nil {
		return nil, err
	}
	free := onlyDisables(edit)
	return only(s.editAll(ctx, []link.ID{id}, store.RewriteOptions{Caller: caller, Charged: !free, Disables: free, Alter: func(d *store.Document, now time.Time) error {
		_, err := s.store.Change(d, edit, now)
		return err
	}}))
}

// onlyDisables reports whether the edit takes the link down and does nothing else, which is always free.
func onlyDisables(e link.Edit) bool {
	return reflect.DeepEqual(e, link.Edit{Settings: link.Settings{Disabled: true}, ExpectedRevision: e.ExpectedRevision})
}

// Promote ends a split: the variant's URL becomes the link's own, and the variants are removed.
func (s *Service) Promote(ctx context.Context, caller auth.Caller, id link.ID, variantID string) (*link.Link, error) {
	return s.edit(ctx, caller, id, func(d *store.Document, now time.Time) error {
		winner, ok := d.Settings.Variant(variantID)
		if !ok {
			return fault.New(fault.NotFound, "The link has no variant with this id. It may have been promoted or removed.").On("variantId")
		}
		_, err := s.store.Change(d, link.Edit{Settings: link.Settings{URL: winner.URL}, Blanks: link.Null("variants")}, now)
		return err
	})
}

// edit alters one of the caller's live links, at the cost of an edit.
func (s *Service) edit(ctx context.Context, caller auth.Caller, id link.ID, change store.Alteration) (*link.Link, error) {
	return only(s.editAll(ctx, []link.ID{id}, store.RewriteOptions{Caller: caller, Charged: true, Alter: change}))
}

func only(results []link.Result, err error) (*link.Link, error) {
	if err != nil {
		return nil, err
	}
	return results[0].Link, results[0].Err
}

// shownTo returns nil unless the caller may read links. An empty edit would else be a way to read one.
func (s *Service) shownTo(caller auth.Caller, d *store.Document) *link.Link {
	if d == nil || !caller.Has(auth.ReadLinks) {
		return nil
	}
	return d.Link(s.store.Home)
}
