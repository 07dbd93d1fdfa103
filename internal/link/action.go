package link

import (
	"context"
	"time"

	"hopline/internal/access"
	"hopline/internal/admission"
)

// action is what a caller does to links that are live, or to links that are in the trash.
type action struct {
	alter   alteration
	reaches func(*document, access.WorkspaceID) bool
	// missing refuses an id that is no such link of the caller's.
	missing error
}

func live(alter alteration) action { return action{alter, (*document).liveIn, notFound("id")} }

func trashed(alter alteration) action { return action{alter, (*document).trashedIn, notInTrash("id")} }

// editAll gives one result for each id, in order, and changes each link once, however often its id is given.
func (s *Store) editAll(ctx context.Context, caller access.Caller, ids []ID, charged bool, do action) ([]Result, error) {
	if err := caller.Require(access.ChangeLinks); err != nil {
		return nil, err
	}
	return s.act(ctx, ids, do, rewriting{caller: caller, charged: charged, hold: admission.Keep})
}

// removeAll is [Store.editAll] for deleting and erasing, which are free and answer with no link.
func (s *Store) removeAll(ctx context.Context, caller access.Caller, ids []ID, do action) ([]error, error) {
	results, err := s.act(ctx, ids, do, rewriting{caller: caller})
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(results))
	for i, result := range results {
		refusals[i] = result.Err
	}
	return refusals, nil
}

func (s *Store) act(ctx context.Context, ids []ID, do action, how rewriting) ([]Result, error) {
	how.timeout, how.alter = patience, func(d *document, now time.Time) error {
		if !do.reaches(d, how.caller.Workspace) {
			return do.missing
		}
		return do.alter(d, now)
	}
	outcomes, err := s.rewrite(ctx, ids, how)
	if err != nil {
		return nil, blaming("ids", err)
	}
	results := make([]Result, len(ids))
	for i, id := range ids {
		if done, found := outcomes[id]; found {
			results[i] = Result{Link: s.shownTo(how.caller, done.doc), Err: done.err}
		} else {
			results[i].Err = do.missing
		}
	}
	return results, nil
}
