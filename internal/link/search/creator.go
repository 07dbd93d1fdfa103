package search

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/store"
)

// withCreator narrows a subquery to the links that a user has made, themselves or with their API keys.
// With alone, the filter has nothing else.
func (s *Searcher) withCreator(ctx context.Context, workspace auth.WorkspaceID, sub subquery, user auth.UserID, alone bool) (subquery, error) {
	keys, err := s.store.Workspaces.KeyIDsOf(ctx, user)
	if err != nil {
		return sub, err
	}
	made := bson.M{"workspace": workspace, "createdBy.id": bson.M{"$in": append(keys, auth.Caller{User: user}.Holder())}}
	if sub.conditions = append(sub.conditions, made); sub.index != "" {
		return sub, nil
	}
	sub.matches, err = s.store.Collection.CountDocuments(ctx, made, options.Count().SetHint(store.ByCreator).SetLimit(fewMatches+1))
	if err != nil {
		return sub, fmt.Errorf("count a user's links: %w", err)
	}
	if alone || sub.matches <= fewMatches {
		sub.index = store.ByCreator
	}
	return sub, nil
}
