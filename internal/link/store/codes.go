package store

import (
	"cmp"
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

// reserveCode makes sure that a further code is the link's, before the stored link lists it, and reports whether
// it was free until now. If the edit goes no further, the pointer leads nowhere until a retry completes it.
func (s *Store) reserveCode(ctx context.Context, d *Document, alias string) (claimed bool, err error) {
	if host := d.ID.Host(); host != "" {
		// The domain may have been removed, and be another workspace's by now.
		if err := s.CheckDomain(ctx, d.Workspace, host); err != nil {
			return false, err
		}
	}
	// An import keeps codes that differ only by case, and adds their spellings afterwards.
	code := NewCode{Key: d.ID.Sibling(alias), Link: d.ID, AnyCase: !d.Quiet, Forwards: d.Settings.ForwardPath}
	conflicts, err := s.Conflicts(ctx, []NewCode{code})
	if err := cmp.Or(err, conflicts[code.Key].refusal(alias)); err != nil {
		return false, err
	}
	foreign, err := s.ForeignKeys(ctx, d.Workspace, []link.ID{code.Claims()}, false)
	if err != nil {
		return false, err
	}
	if foreign[code.Claims()] {
		return false, SegmentTaken("alias", code.Key)
	}
	conflicts, err = s.ReserveSpellings(ctx, []NewCode{code})
	if err := cmp.Or(err, conflicts[code.Key].refusal(alias)); err != nil {
		return false, err
	}
	return s.insertPointer(ctx, code)
}

func (s *Store) insertPointer(ctx context.Context, code NewCode) (claimed bool, err error) {
	pointer := bson.M{"_id": code.Key, "link": code.Link}
	if code.AnyCase {
		pointer["anyCase"] = true
	}
	// The link's own spelling of another code gives way.
	_, err = s.Collection.ReplaceOne(ctx, bson.M{"_id": code.Key, "link": code.Link, "spelling": true}, pointer, options.Replace().SetUpsert(true))
	if !mongo.IsDuplicateKeyError(err) {
		return err == nil, fault.Wrap(err, "store a further code")
	}
	switch stored, err := s.Find(ctx, code.Key); {
	case err != nil || stored != nil && stored.PointsTo == code.Link:
		return false, err
	case stored != nil && stored.Spelling:
		return false, link.AliasTakenByCase(code.Key.Code())
	default:
		return false, link.AliasTaken(code.Key.Code())
	}
}

// claimBeneath claims the first segments of the codes for a link that begins to forward paths, or with dryRun checks that it could.
func (s *Store) claimBeneath(ctx context.Context, d *Document, codes []string, dryRun bool) error {
	keys := sliceutil.Map(codes, func(code string) link.ID { return NewCode{Key: d.ID.Sibling(code), Forwards: true}.Claims() })
	foreign, err := s.ForeignKeys(ctx, d.Workspace, keys, dryRun)
	if i := slices.IndexFunc(keys, func(key link.ID) bool { return foreign[key] }); i >= 0 {
		return fault.New(fault.AliasTaken, "Codes that begin with %q belong to another workspace, so this link cannot forward paths. Create a link with another alias.", keys[i].Code()).On("forwardPath")
	}
	return err
}
