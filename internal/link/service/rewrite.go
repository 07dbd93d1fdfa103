package service

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// rewriteOne is [Service.rewriteEach] for one link, with its refusal as the error.
func (s *Service) rewriteOne(ctx context.Context, id link.ID, how store.RewriteOptions) (*link.Link, error) {
	results, err := s.rewriteEach(ctx, []link.ID{id}, how)
	if err != nil {
		return nil, err
	}
	return results[0].Link, results[0].Err
}

// removeAll is [Store.act] for deleting and erasing, which answer with each id's refusal, or nil.
func (s *Service) removeAll(ctx context.Context, ids []link.ID, how store.RewriteOptions) ([]error, error) {
	results, err := s.rewriteEach(ctx, ids, how)
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(results))
	for i, result := range results {
		refusals[i] = result.Err
	}
	return refusals, nil
}

// rewriteEach is [Store.rewrite] for a caller who waits. It gives one result for each id, in order,
// and changes each link once, however often its id is given.
func (s *Service) rewriteEach(ctx context.Context, ids []link.ID, how store.RewriteOptions) ([]link.Result, error) {
	how.Timeout = mongodb.Timeout
	outcomes, err := s.store.Rewrite(ctx, ids, how)
	if err != nil {
		return nil, store.OverQuotaOn("ids", err)
	}
	results := make([]link.Result, len(ids))
	for i, id := range ids {
		switch done, found := outcomes[id]; {
		case done.Doc != nil && how.Caller.Has(auth.ReadLinks): // An empty edit must not be a way to read a link.
			results[i].Link = done.Doc.Link(s.store.Home)
		case found:
			results[i].Err = done.Err
		case how.Trashed:
			results[i].Err = link.NotInTrash("id")
		default:
			results[i].Err = link.NotFound("id")
		}
	}
	return results, nil
}
