package link

import (
	"context"
	"reflect"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// Update changes the fields that are present, and returns the link as it then is, or nil to a caller
// who may not read links. Simultaneous edits of different fields all take effect.
func (s *Service) Update(ctx context.Context, caller auth.Caller, id ID, edit Edit) (*Link, error) {
	edit, err := s.sealed(ctx, caller, edit)
	if err != nil {
		return nil, err
	}
	free := onlyDisables(edit)
	return only(s.editAll(ctx, []ID{id}, rewriting{caller: caller, charged: !free, disables: free, alter: func(d *document, now time.Time) error {
		_, err := s.change(d, edit, now)
		return err
	}}))
}

// onlyDisables reports whether the edit takes the link down and does nothing else, which is always free.
func onlyDisables(e Edit) bool {
	return reflect.DeepEqual(e, Edit{Settings: Settings{Disabled: true}, ExpectedRevision: e.ExpectedRevision})
}

// Promote ends a split: the variant's URL becomes the link's own, and the variants are removed.
func (s *Service) Promote(ctx context.Context, caller auth.Caller, id ID, variantID string) (*Link, error) {
	return s.edit(ctx, caller, id, func(d *document, now time.Time) error {
		winner, ok := d.Settings.Variant(variantID)
		if !ok {
			return fault.New(fault.NotFound, "The link has no variant with this id. It may have been promoted or removed.").On("variantId")
		}
		_, err := s.change(d, Edit{Settings: Settings{URL: winner.URL}, Blanks: Null("variants")}, now)
		return err
	})
}

// edit alters one of the caller's live links, at the cost of an edit.
func (s *Service) edit(ctx context.Context, caller auth.Caller, id ID, change alteration) (*Link, error) {
	return only(s.editAll(ctx, []ID{id}, rewriting{caller: caller, charged: true, alter: change}))
}

func only(results []Result, err error) (*Link, error) {
	if err != nil {
		return nil, err
	}
	return results[0].Link, results[0].Err
}

// shownTo returns nil unless the caller may read links. An empty edit would else be a way to read one.
func (s *Service) shownTo(caller auth.Caller, d *document) *Link {
	if d == nil || !caller.Has(auth.ReadLinks) {
		return nil
	}
	return d.link(s.home)
}
