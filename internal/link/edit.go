package link

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

// Update changes the fields that are present, and returns the link as it then is, or nil to a caller
// who may not read links. Simultaneous edits of different fields all take effect.
func (s *Store) Update(ctx context.Context, caller auth.Caller, id ID, edit Edit) (*Link, error) {
	edit, err := s.sealed(ctx, caller, edit)
	if err != nil {
		return nil, err
	}
	free := edit.onlyDisables()
	return only(s.editAll(ctx, []ID{id}, rewriting{caller: caller, charged: !free, disables: free, alter: func(d *document, now time.Time) error {
		if err := d.expect(edit.ExpectedRevision); err != nil {
			return err
		}
		return s.change(d, edit, now)
	}}))
}

// onlyDisables reports whether the edit takes the link down and does nothing else, which is always free.
func (e Edit) onlyDisables() bool {
	return reflect.DeepEqual(e, Edit{Disabled: Set(true), ExpectedRevision: e.ExpectedRevision})
}

// Promote ends a split: the variant's URL becomes the link's own, and the variants are removed.
func (s *Store) Promote(ctx context.Context, caller auth.Caller, id ID, variantID string) (*Link, error) {
	return s.edit(ctx, caller, id, func(d *document, now time.Time) error {
		winner, ok := d.target().Plan().Variant(variantID)
		if !ok {
			return fault.New(fault.NotFound, "The link has no variant with this id. It may have been promoted or removed.").On("variantId")
		}
		return s.change(d, Edit{URL: Set(winner.URL), Variants: Null[[]routing.Variant]()}, now)
	})
}

// edit alters one of the caller's live links, at the cost of an edit.
func (s *Store) edit(ctx context.Context, caller auth.Caller, id ID, change alteration) (*Link, error) {
	return only(s.editAll(ctx, []ID{id}, rewriting{caller: caller, charged: true, alter: change}))
}

func only(results []Result, err error) (*Link, error) {
	if err != nil {
		return nil, err
	}
	return results[0].Link, results[0].Err
}

// shownTo returns nil unless the caller may read links. An empty edit would else be a way to read one.
func (s *Store) shownTo(caller auth.Caller, d *document) *Link {
	if d == nil || !caller.Has(auth.ReadLinks) {
		return nil
	}
	return d.link(s.home)
}

// expect refuses a link that is not at the revision, unless that is nil.
func (d *document) expect(revision *int64) error {
	if revision == nil || *revision == d.Revision {
		return nil
	}
	return fault.New(fault.Conflict, "The link has changed since revision %d, so nothing was done. Read it again, and repeat the change if it still applies.", *revision).On("expectedRevision")
}

// change applies a sealed edit to a link that has just been read.
func (s *Store) change(d *document, edit Edit, now time.Time) error {
	before, led := d.Settings, d.target().urls()
	alias, err := s.apply(d, edit, now)
	if err != nil {
		return err
	}
	renamed := alias != "" && alias != d.codes()[0]
	if renamed {
		if len(d.codes()) >= maxCodes && !slices.Contains(d.codes(), alias) {
			return tooMuch("alias", "A link can have %d codes. Go back to one of them, or create another link.", maxCodes)
		}
		d.rename(alias)
	}
	if renamed || d.Fingerprint != nil && !bytes.Equal(before.digest(), d.Settings.digest()) {
		d.Fingerprint = nil
	}
	if !slices.Equal(led, d.target().urls()) {
		// The destinations that stay are judged too, or a stream of edits could keep ahead of the worker.
		s.screenAgain(d, now)
	}
	d.UpdatedAt = now
	return nil
}

// screenAgain holds the link against the block lists, and puts it in line for the checks of a new one.
func (s *Store) screenAgain(d *document, now time.Time) {
	d.ScreenedAt, d.ScreenedWith = s.stamps.reserve(now, 1), s.listsDigest()
	s.relist(d)
}

// reserveCode makes sure that a further code is the link's, before the stored link lists it, and reports whether
// it was free until now. If the edit goes no further, the pointer leads nowhere until a retry completes it.
func (s *Store) reserveCode(ctx context.Context, d *document, code string) (claimed bool, err error) {
	if host := d.ID.Host(); host != "" {
		// The domain may have been removed, and be another workspace's by now.
		if err := s.checkDomain(ctx, d.Workspace, host); err != nil {
			return false, err
		}
	}
	key := d.ID.sibling(code)
	foreign, err := s.foreignKeys(ctx, d.Workspace, []ID{key})
	if err != nil {
		return false, err
	}
	if foreign[key] {
		return false, segmentTaken("alias", key)
	}
	_, err = s.links.InsertOne(ctx, bson.M{"_id": key, "link": d.ID})
	if err == nil {
		return true, nil
	}
	if !mongo.IsDuplicateKeyError(err) {
		return false, fmt.Errorf("store a further code: %w", err)
	}
	holder, err := s.find(ctx, key)
	if err == nil && (holder == nil || holder.PointsTo != d.ID) {
		return false, aliasTaken(code)
	}
	return false, err
}
