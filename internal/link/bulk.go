package link

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/access"
	"hopline/internal/fault"
)

// bulkWriters is how many links of a bulk call are written at once, and so share a flush of the journal.
const bulkWriters = 16

// BulkEdit describes one change to many links.
type BulkEdit struct {
	// Edit has no alias, which only one link could get.
	Edit Edit
	// AddTags and RemoveTags leave each link's other tags, which Edit.Tags would replace.
	AddTags, RemoveTags []string
}

// UpdateMany gives one result for each id, in order. A link that is missing or refuses the edit does
// not stop the rest. The error concerns the call as a whole, and some links may have changed before it.
func (s *Store) UpdateMany(ctx context.Context, caller access.Caller, ids []ID, bulk BulkEdit) ([]Result, error) {
	if err := checkBulk(caller, access.ChangeLinks, ids); err != nil {
		return nil, err
	}
	bulk, err := bulk.checked()
	if err != nil {
		return nil, err
	}
	if bulk.Edit, err = s.sealed(ctx, caller, bulk.Edit); err != nil {
		return nil, err
	}
	return eachLink(ctx, ids, func(ctx context.Context, id ID) (*Link, error) {
		return s.edit(ctx, caller, id, func(ctx context.Context, d *document, now time.Time) error {
			return s.change(ctx, d, bulk.editOf(d), now)
		})
	})
}

// DeleteMany is [Store.UpdateMany] for deleting. It gives each id's refusal, or nil.
func (s *Store) DeleteMany(ctx context.Context, caller access.Caller, ids []ID) ([]error, error) {
	if err := checkBulk(caller, access.ChangeLinks, ids); err != nil {
		return nil, err
	}
	return eachRefusal(ctx, ids, func(ctx context.Context, id ID) error { return s.Delete(ctx, caller, id) })
}

func checkBulk(caller access.Caller, scope access.Scope, ids []ID) error {
	if err := caller.Require(scope); err != nil {
		return err
	}
	if len(ids) > MaxBulk {
		return tooMuch("ids", "The call has %d links. Send at most %d at a time.", len(ids), MaxBulk)
	}
	return nil
}

// checked returns the edit with its tags in their stored form.
func (b BulkEdit) checked() (BulkEdit, error) {
	if b.Edit.Alias.Present {
		return b, invalid("alias", "An alias leads to one link, so a bulk edit cannot set it. Edit that link by itself.")
	}
	if b.Edit.Tags.Present && len(b.AddTags)+len(b.RemoveTags) > 0 {
		return b, invalid("tags", "tags replaces every tag. Give it, or addTags and removeTags, not both.")
	}
	add, addErr := checkTagsOn("addTags", b.AddTags)
	remove, removeErr := checkTagsOn("removeTags", b.RemoveTags)
	for _, tag := range add {
		if slices.Contains(remove, tag) {
			return b, invalid("removeTags", "The tag %q is both added and removed. Leave it out of one list.", tag)
		}
	}
	b.AddTags, b.RemoveTags = add, remove
	return b, errors.Join(addErr, removeErr)
}

func (b BulkEdit) editOf(d *document) Edit {
	if len(b.AddTags)+len(b.RemoveTags) > 0 {
		b.Edit.Tags = Set(slices.DeleteFunc(slices.Concat(d.Settings.Tags, b.AddTags), func(tag string) bool {
			return slices.Contains(b.RemoveTags, tag)
		}))
	}
	return b.Edit
}

// eachLink calls do once for each link, however often its id is given. It stops at an error that is no refusal.
func eachLink(ctx context.Context, ids []ID, do func(context.Context, ID) (*Link, error)) ([]Result, error) {
	results := make([]Result, len(ids))
	first := make(map[ID]int, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(bulkWriters)
	for i, id := range ids {
		if _, seen := first[id]; seen {
			continue
		}
		first[id] = i
		group.Go(func() error {
			link, err := do(ctx, id)
			if err != nil && !fault.CodeOf(err).Correctable() {
				return err
			}
			results[i] = Result{Link: link, Err: err}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, id := range ids {
		results[i] = results[first[id]]
	}
	return results, nil
}

// eachRefusal is [eachLink] for a call that answers with no link.
func eachRefusal(ctx context.Context, ids []ID, do func(context.Context, ID) error) ([]error, error) {
	results, err := eachLink(ctx, ids, func(ctx context.Context, id ID) (*Link, error) { return nil, do(ctx, id) })
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(results))
	for i, result := range results {
		refusals[i] = result.Err
	}
	return refusals, nil
}
