package graph_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// numbered repeats a format that takes the repeat's number.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+" ", i)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	t.Parallel()
	shared := newAPI(t)
	shared.fill(100)

	t.Run("the standard introspection query passes", func(t *testing.T) {
		assert.Contains(t, shared.in(t).data(introspection.Query, nil), `"CreateLinkInput"`)
	})

	t.Run("introspection costs what it holds", func(t *testing.T) {
		schemaParts := func(typeName string) string {
			return "{" + numbered(`a%d: __type(name: "`+typeName+`") { fields { ...F } }`, 100) + "} fragment F on __Field {" + numbered("a%d: description", 198) + "}"
		}
		shared.in(t).as("").ask(schemaParts("Mutation"), nil).fails(t, "TOO_COMPLEX", "costs more")
		assert.Empty(t, shared.in(t).ask(schemaParts("Quota"), nil).Errors)
		shared.in(t).ask("{ __schema { types { fields { type { fields {"+numbered("a%d: name", 500)+"} } } } } }", nil).fails(t, "TOO_COMPLEX", "costs more")
	})

	t.Run("a variable counts each time that it is used", func(t *testing.T) {
		query := "mutation($m: JSON) { createLinks(inputs: [" + numbered(`{url: "https://example.com/%d", metadata: $m}`, 1000) + "]) { __typename } }"
		shared.in(t).ask(query, vars{"m": strings.Repeat("a", 100_000)}).fails(t, "TOO_COMPLEX", "96 MB of memory")
	})

	t.Run("an answer has 100 errors at most", func(t *testing.T) {
		assert.Len(t, shared.in(t).ask("{"+numbered("a%d: link { id }", 200)+"}", nil).Errors, 100)
	})

	t.Run("a full page with 30-day timelines passes", func(t *testing.T) {
		var got struct {
			Links struct {
				Nodes []struct {
					Stats struct{ Timeline []struct{ Start string } }
				}
			}
		}
		require.NoError(t, json.Unmarshal([]byte(shared.in(t).data(`{ links(first: 100) { totalCount nodes { shortUrl clickCount
			stats(from: "2030-01-02T00:00:00+06:00", timeZone: "Asia/Dhaka") {
				clicks timeline { start clicks uniqueVisitors } referrers { name clicks share } countries { name clicks share }
			} } } }`, nil)), &got))
		require.Len(t, got.Links.Nodes, 100)
		require.Len(t, got.Links.Nodes[99].Stats.Timeline, 30)
		assert.Equal(t, "2030-01-01T18:00:00Z", got.Links.Nodes[99].Stats.Timeline[0].Start)
	})

	t.Run("cost multiplies by page size", func(t *testing.T) {
		const query = `query($n: Int!) { links(first: $n) { nodes { ...byHour } } }
			fragment byHour on Link { stats(from: "2030-01-01T00:00:00Z") { timeline(interval: HOUR) { start clicks } } }`
		assert.Empty(t, shared.in(t).ask(query, vars{"n": 2}).Errors)
		shared.in(t).ask(query, vars{"n": 100}).fails(t, "TOO_COMPLEX", "smaller page")
	})

	t.Run("a size past its own limit is named as that", func(t *testing.T) {
		shared.in(t).ask(`{ links(first: 2000000000) { nodes { id } } }`, nil).fails(t, "BAD_REQUEST", "100")
		shared.in(t).ask(`{ stats { cities(first: 2000000000) { name } } }`, nil).fails(t, "BAD_REQUEST", "250")
	})

	t.Run("timelines of unstated length are limited once it is known", func(t *testing.T) {
		query := `{ links(first: 20) { nodes { stats(to: "2030-02-06T12:00:00Z") { timeline(interval: MINUTE) { __typename } } } } }`
		shared.in(t).ask(query, nil).fails(t, "TOO_COMPLEX", "100,000 points")
	})

	t.Run("depth is 15", func(t *testing.T) {
		nested := func(depth int) string {
			return `{ __type(name: "Link") {` + strings.Repeat(" ofType {", depth-2) + " name" + strings.Repeat(" }", depth)
		}
		assert.Empty(t, shared.in(t).ask(nested(15), nil).Errors)
		shared.in(t).ask(nested(16), nil).fails(t, "TOO_COMPLEX", "15 levels")
	})

	t.Run("what would be slow to check or to run is refused", func(t *testing.T) {
		for query, cause := range map[string]string{
			"{" + numbered("a%d: __typename", 5001) + "}":                                                       "15,000 tokens",
			"{" + numbered("a%d: links { totalCount }", 101) + "}":                                              "costs more",
			"{ links { nodes {" + strings.Repeat(" id", 14_000) + "} } }":                                       "same place",
			"{" + strings.Repeat(" links { nodes {"+strings.Repeat(" id", 90)+"} }", 90) + "}":                  "same place",
			"{ __typename } fragment unused on Link {" + strings.Repeat(" id", 14_000) + "}":                    "same place",
			"{" + numbered("a%d: members(first: 100) { nodes { userId email name role joinedAt } }", 100) + "}": "costs more",
			"{" + numbered("a%d: challenge", 51) + "}":                                                          "costs more",
			strings.Repeat("{a", 3000) + strings.Repeat("}", 3000):                                              "15 levels",
			"{ " + strings.Repeat("a", 256) + ": __typename }":                                                  "255 characters",
			"subscription { clicks {" + numbered("a%d: cursor", 301) + "} }":                                    "subscription costs more",
			"{ ...a } fragment a on Query { ...a }":                                                             "spreads itself",
		} {
			shared.in(t).ask(query, nil).fails(t, "TOO_COMPLEX", cause)
		}
	})
}

func TestEverythingInTheSchemaIsDescribed(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../schema.graphqls")
	require.NoError(t, err)
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: string(text)})
	require.NoError(t, err)

	for _, definition := range schema.Types {
		if definition.BuiltIn {
			continue
		}
		assert.NotEmpty(t, definition.Description, definition.Name)
		for _, value := range definition.EnumValues {
			assert.NotEmpty(t, value.Description, "%s.%s", definition.Name, value.Name)
		}
		for _, field := range definition.Fields {
			if strings.HasPrefix(field.Name, "__") {
				continue
			}
			assert.NotEmpty(t, field.Description, "%s.%s", definition.Name, field.Name)
			for _, argument := range field.Arguments {
				assert.NotEmpty(t, argument.Description, "%s.%s(%s)", definition.Name, field.Name, argument.Name)
			}
		}
	}
}
