package link

import (
	"context"

	"hopline/internal/platform/admission"
)

// editAll is [Store.act] for a call that answers with the links.
func (s *Service) editAll(ctx context.Context, ids []ID, how rewriting) ([]Result, error) {
	how.hold = admission.KeepStored
	return s.act(ctx, ids, how)
}

// removeAll is [Store.act] for deleting and erasing, which answer with each id's refusal, or nil.
func (s *Service) removeAll(ctx context.Context, ids []ID, how rewriting) ([]error, error) {
	results, err := s.act(ctx, ids, how)
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(results))
	for i, result := range results {
		refusals[i] = result.Err
	}
	return refusals, nil
}

// act is [Store.rewrite] for a caller who waits. It gives one result for each id, in order,
// and changes each link once, however often its id is given.
func (s *Service) act(ctx context.Context, ids []ID, how rewriting) ([]Result, error) {
	how.timeout = patience
	outcomes, err := s.rewrite(ctx, ids, how)
	if err != nil {
		return nil, blaming("ids", err)
	}
	results := make([]Result, len(ids))
	for i, id := range ids {
		switch done, found := outcomes[id]; {
		case found:
			results[i] = Result{Link: s.shownTo(how.caller, done.doc), Err: done.err}
		case how.trashed:
			results[i].Err = notInTrash("id")
		default:
			results[i].Err = notFound("id")
		}
	}
	return results, nil
}
