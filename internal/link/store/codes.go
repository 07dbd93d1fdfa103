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
	if code.AnyCase {
		d.SetAnyCase(alias, true)
	}
	return s.insertPointer(ctx, d.Pointer(alias))
}

func (s *Store) insertPointer(ctx context.Context, pointer *Document) (claimed bool, err error) {
	// The link's own spelling of another code gives way.
	_, err = s.Collection.ReplaceOne(ctx, bson.M{"_id": pointer.ID, "link": pointer.PointsTo, "spelling": true}, pointer, options.Replace().SetUpsert(true))
	if !mongo.IsDuplicateKeyError(err) {
		return err == nil, fault.Wrap(err, "store a further code")
	}
	switch stored, err := s.Find(ctx, pointer.ID); {
	case err != nil || stored != nil && stored.PointsTo == pointer.PointsTo:
		return false, err
	case stored != nil && stored.Spelling:
		if freed, err := s.FreeSpelling(ctx, stored); !freed {
			return false, cmp.Or(err, link.AliasTakenByCase(pointer.ID.Code()))
		}
		return s.insertPointer(ctx, pointer)
	default:
		return false, link.AliasTaken(pointer.ID.Code())
	}
}

// forwardingClaims returns what the link's earlier codes must claim, if the write makes it begin to forward paths.
func (p pendingWrite) forwardingClaims() []link.ID {
	if !p.doc.Settings.ForwardPath || p.before.Settings.ForwardPath {
		return nil
	}
	return sliceutil.Map(p.before.Codes, func(code string) link.ID { return NewCode{Key: p.doc.ID.Sibling(code), Forwards: true}.Claims() })
}

// claimBeneath claims the first segments for the links that begin to forward paths, or with dryRun checks that it could.
// It refuses the links for which it cannot, and returns the rest of the page.
func (w *rewriter) claimBeneath(ctx context.Context, page []pendingWrite, dryRun bool) (allowed []pendingWrite, err error) {
	foreign, err := w.ForeignKeys(ctx, w.Caller.Workspace, slices.Concat(sliceutil.Map(page, pendingWrite.forwardingClaims)...), dryRun)
	for _, r := range page {
		keys := r.forwardingClaims()
		if i := slices.IndexFunc(keys, func(key link.ID) bool { return foreign[key] }); i >= 0 {
			w.outcomes[r.doc.ID] = Outcome{Err: fault.New(fault.AliasTaken,
				"Codes that begin with %q belong to another workspace, so this link cannot forward paths. Create a link with another alias.", keys[i].Code()).On("forwardPath")}
		} else {
			allowed = append(allowed, r)
		}
	}
	return allowed, err
}
