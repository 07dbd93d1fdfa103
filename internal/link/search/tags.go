package search

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/sliceutil"
)

// tagsAtOnce is how many tags one query asks for. Each has a run in the index for each of 6 states and
// 3 values of clicked, and together they must stay within maxRuns.
const tagsAtOnce = 10

// normalTags returns the tags in their stored form, without repeats. It returns nil for none.
func normalTags(tags []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(sliceutil.Map(tags, link.NormalTag))))
}

// rarestTag returns the tag whose links are quickest to go through.
func (s *Searcher) rarestTag(ctx context.Context, workspace auth.WorkspaceID, tags []string) (string, error) {
	rarest, fewest := tags[0], fewMatches
	for i := 0; len(tags) > 1 && i < min(len(tags), maxProbes) && fewest > sortInMemory; i++ {
		n, err := s.countUpTo(ctx, bson.M{"workspace": workspace, "facets": store.TagFacet(tags[i])}, store.ByAge, fewest)
		if err != nil {
			return "", err
		}
		if n < fewest {
			rarest, fewest = tags[i], n
		}
	}
	return rarest, nil
}

// anyTagConditions returns conditions that together match the links with one of the tags. No link meets two of them.
func anyTagConditions(tags []string) (conditions []bson.M) {
	for i := 0; i < len(tags); i += tagsAtOnce {
		condition := bson.M{"facets": bson.M{"$in": sliceutil.Map(tags[i:min(i+tagsAtOnce, len(tags))], store.TagFacet)}}
		if i > 0 {
			condition["tags"] = bson.M{"$nin": tags[:i]}
		}
		conditions = append(conditions, condition)
	}
	return conditions
}
