package link

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/access"
	"hopline/internal/fault"
	"hopline/internal/routing"
)

// Update changes the fields that are present, and returns the link as it then is.
// Simultaneous edits of different fields all take effect.
func (s *Store) Update(ctx context.Context, caller access.Caller, id ID, edit Edit) (*Link, error) {
	edit, err := s.sealed(ctx, caller, edit)
	if err != nil {
		return nil, err
	}
	return s.shown(s.revise(ctx, caller, id, func(ctx context.Context, d *document, now time.Time) error {
		return s.change(ctx, d, edit, now)
	}))
}

// Promote ends a split: the variant's URL becomes the link's own, and the variants are removed.
func (s *Store) Promote(ctx context.Context, caller access.Caller, id ID, variantID string) (*Link, error) {
	return s.shown(s.revise(ctx, caller, id, func(ctx context.Context, d *document, now time.Time) error {
		winner, ok := d.target().Plan().Variant(variantID)
		if !ok {
			return fault.New(fault.NotFound, "The link has no variant with this id. It may have been promoted or removed.").On("variantId")
		}
		return s.change(ctx, d, Edit{URL: Set(winner.URL), Variants: Null[[]routing.Variant]()}, now)
	}))
}

// shown returns what an edit made of a link, or its error.
func (s *Store) shown(d *document, err error) (*Link, error) {
	if err != nil {
		return nil, err
	}
	return d.link(s.home), nil
}

// change applies a sealed edit to a link that has just been read.
func (s *Store) change(ctx context.Context, d *document, edit Edit, now time.Time) error {
	before, led := d.Settings.digest(), d.target().urls()
	alias, err := s.apply(d, edit, now)
	if err != nil {
		return err
	}
	renamed := alias != "" && alias != d.codes()[0]
	if renamed {
		if err := s.reserveCode(ctx, d, alias); err != nil {
			return err
		}
		d.rename(alias)
	}
	if renamed || !bytes.Equal(before, d.Settings.digest()) {
		d.Fingerprint = nil
	}
	if !slices.Equal(led, d.target().urls()) {
		// The destinations that stay are judged too, or a stream of edits could keep ahead of the worker.
		d.ScreenedAt, d.ScreenedWith = s.stamps.reserve(now, 1), s.listsDigest()
		s.relist(d)
	}
	d.UpdatedAt = now
	return nil
}

// Delete reduces the link to a tombstone, which keeps its codes taken.
func (s *Store) Delete(ctx context.Context, caller access.Caller, id ID) error {
	_, err := s.revise(ctx, caller, id, func(_ context.Context, d *document, now time.Time) error {
		d.bury(now)
		return nil
	})
	return err
}

// reserveCode makes sure that a further code is the link's, before the link lists it.
// If the edit goes no further, the pointer leads nowhere until a retry completes it.
func (s *Store) reserveCode(ctx context.Context, d *document, code string) error {
	if slices.Contains(d.codes(), code) {
		return nil
	}
	if len(d.codes()) >= maxCodes {
		return tooMuch("alias", "A link can have %d codes. Go back to one of them, or create another link.", maxCodes)
	}
	if host := d.ID.Host(); host != "" {
		// The domain may have been removed, and be another workspace's by now.
		if err := s.checkDomain(ctx, d.Workspace, host); err != nil {
			return err
		}
	}
	key := d.ID.sibling(code)
	foreign, err := s.foreignKeys(ctx, d.Workspace, []ID{key})
	if err != nil {
		return err
	}
	if foreign[key] {
		return segmentTaken("alias", key)
	}
	_, err = s.links.InsertOne(ctx, bson.M{"_id": key, "link": d.ID})
	if err == nil {
		return nil
	}
	if !mongo.IsDuplicateKeyError(err) {
		return fmt.Errorf("store a further code: %w", err)
	}
	holder, err := s.find(ctx, key)
	if err == nil && (holder == nil || holder.PointsTo != d.ID) {
		return aliasTaken(code)
	}
	return err
}
