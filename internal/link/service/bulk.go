package service

import (
	"context"
	"errors"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

// BulkEdit describes one change to many links.
type BulkEdit struct {
	// Edit has no alias, which only one link could get.
	Edit link.Edit
	// AddTags and RemoveTags leave each link's other tags, which Edit.Tags would replace.
	AddTags, RemoveTags []string
}

// UpdateMany gives one result for each id, in order. A link that is missing or refuses the edit does
// not stop the rest. The error concerns the call as a whole. After a refusal, such as RATE_LIMITED when the
// edits do not all fit the caller's quota, no link has changed. After a failure some may have.
func (s *Service) UpdateMany(ctx context.Context, caller auth.Caller, ids []link.ID, bulk BulkEdit) ([]link.Result, error) {
	if err := checkBulk(caller, auth.ChangeLinks, ids); err != nil {
		return nil, err
	}
	bulk, err := bulk.checked()
	if err != nil {
		return nil, err
	}
	how, err := s.editing(ctx, caller, bulk)
	if err != nil {
		return nil, err
	}
	return s.rewriteEach(ctx, ids, how)
}

// DeleteMany is [Service.UpdateMany] for deleting. It gives each id's refusal, or nil.
func (s *Service) DeleteMany(ctx context.Context, caller auth.Caller, ids []link.ID) ([]error, error) {
	if err := checkBulk(caller, auth.ChangeLinks, ids); err != nil {
		return nil, err
	}
	return s.removeAll(ctx, ids, s.deletion(caller, nil))
}

func checkBulk(caller auth.Caller, scope auth.Scope, ids []link.ID) error {
	if err := caller.Require(scope); err != nil {
		return err
	}
	if len(ids) > link.MaxBulk {
		return link.OverLimit("ids", "The call has %d links. Send at most %d at a time.", len(ids), link.MaxBulk)
	}
	return nil
}

// checked returns the edit with its tags in their stored form.
func (b BulkEdit) checked() (BulkEdit, error) {
	if b.Edit.Alias.Present {
		return b, link.Invalid("alias", "An alias leads to one link, so a bulk edit cannot set it. Edit that link by itself.")
	}
	if b.Edit.Gives("tags") && len(b.AddTags)+len(b.RemoveTags) > 0 {
		return b, link.Invalid("tags", "This replaces every tag. Give either the whole list, or the tags to add and remove.")
	}
	add, addErr := link.CheckTags("addTags", b.AddTags)
	remove, removeErr := link.CheckTags("removeTags", b.RemoveTags)
	for _, tag := range add {
		if slices.Contains(remove, tag) {
			return b, link.Invalid("removeTags", "The tag %q is both added and removed. Leave it out of one list.", tag)
		}
	}
	b.AddTags, b.RemoveTags = add, remove
	return b, errors.Join(addErr, removeErr)
}

func (b BulkEdit) editOf(d *store.Document) link.Edit {
	if len(b.AddTags)+len(b.RemoveTags) > 0 {
		b.Edit.Give("tags", slices.DeleteFunc(slices.Concat(d.Settings.Tags, b.AddTags), func(tag string) bool {
			return slices.Contains(b.RemoveTags, tag)
		}))
	}
	return b.Edit
}
