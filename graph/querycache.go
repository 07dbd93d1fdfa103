package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"

	"hopline/internal/platform/memo"
)

const (
	// Anyone can fill the caches of parsed and of persisted queries, so both are bounded in bytes.
	keptQueries  = 500
	maxKeptQuery = 8 << 10
	// keptText is the text of all the parsed ones, each of which takes up to [queryFactor] times as much.
	keptText = 256 << 10
)

// parsedQueries passes over long queries. They hold their inputs inline, so they never come again.
type parsedQueries struct {
	byText *memo.Cache[*ast.QueryDocument]
}

func newParsedQueries() parsedQueries {
	weigh := func(query string, _ *ast.QueryDocument) uint32 { return uint32(len(query)) }
	return parsedQueries{memo.New(memo.Options[*ast.QueryDocument]{Size: keptText, Weigh: weigh})}
}

func (c parsedQueries) Get(_ context.Context, query string) (*ast.QueryDocument, bool) {
	return c.byText.Get(query)
}

func (c parsedQueries) Add(_ context.Context, query string, parsed *ast.QueryDocument) {
	if len(query) <= maxKeptQuery {
		c.byText.Set(query, parsed)
	}
}

// persistedQueries passes over long queries too, whose client then goes on sending them in full.
type persistedQueries struct{ *lru.LRU[string] }

func (c persistedQueries) Add(ctx context.Context, hash, query string) {
	if len(query) <= maxKeptQuery {
		c.LRU.Add(ctx, hash, query)
	}
}
