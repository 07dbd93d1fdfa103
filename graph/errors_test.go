package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAQuerysErrorNamesTheArgumentAtFault(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for query, field := range map[string]string{
		`{ imports(after: "x") { nodes { failureFields } } }`: "after",
		`{ topLinks(first: 0) { entries { clicks } } }`:       "first",
	} {
		got := a.ask(query, nil)
		got.fails(t, "BAD_REQUEST", "")
		assert.Equal(t, field, got.Errors[0].Extensions.Field, query)
	}
}
