package engine

import (
	"context"

	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"

	"hopline/internal/platform/memo"
)

const (
	// Anyone can fill the caches of parsed and of persisted queries, so both are bounded in bytes.
	maxPersistedQueries = 500
	maxCachedQuery      = 8 << 10
	// maxCachedText bounds the total text of the parsed queries, which take up to [queryFactor] times
	// as much memory.
	maxCachedText = 256 << 10
)

// parsedQueries caches parsed queries by their text. It skips long ones, which hold their inputs
// inline and so never come again.
type parsedQueries struct {
	byText *memo.Cache[*ast.QueryDocument]
}

func newParsedQueries() parsedQueries {
	weigh := func(query string, _ *ast.QueryDocument) uint32 { return uint32(len(query)) }
	return parsedQueries{memo.New(memo.Options[*ast.QueryDocument]{Size: maxCachedText, Weigh: weigh})}
}

func (c parsedQueries) Get(_ context.Context, query string) (*ast.QueryDocument, bool) {
	return c.byText.Get(query)
}

func (c parsedQueries) Add(_ context.Context, query string, parsed *ast.QueryDocument) {
	if len(query) <= maxCachedQuery {
		c.byText.Set(query, parsed)
	}
}

// persistedQueries also skips long queries. Their client then goes on sending them in full.
type persistedQueries struct{ *lru.LRU[string] }

func (c persistedQueries) Add(ctx context.Context, hash, query string) {
	if len(query) <= maxCachedQuery {
		c.LRU.Add(ctx, hash, query)
	}
}
