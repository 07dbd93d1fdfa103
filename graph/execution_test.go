package graph_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAnswerIsBoundedAsItIsMade(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	url := "https://example.com/" + strings.Repeat("a", 8000)
	rules := slices.Repeat([]vars{{"url": "https://example.com/", "countries": []string{"DE"}}}, 50)
	inputs := vars{"inputs": slices.Repeat([]vars{{"url": url, "rules": rules}}, 100)}
	create := func(fields string) string {
		return "mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { results { link {" + fields + "} } } }"
	}
	a.ask(create(numbered("a%d: url", 90)), inputs).fails(t, "TOO_COMPLEX", "up to and including `createLinks` were run")

	tooLarge := a.ask("{ links(first: 100) { nodes {"+numbered("a%d: url", 990)+"} } }", nil)
	tooLarge.fails(t, "TOO_COMPLEX", "larger than 64 MB")
	assert.Less(t, tooLarge.Body.Len(), 200)
	// No argument tells the length of these lists, and no resolver sees this field.
	a.ask("{ links(first: 20) { nodes { rules {"+numbered("a%d: __typename", 4900)+"} } } }", nil).fails(t, "TOO_COMPLEX", "500,000 fields")

	var got struct {
		Before, After string
		Links         struct{ Nodes []struct{ URL string } }
	}
	require.NoError(t, json.Unmarshal([]byte(a.data("{ before: __typename links(first: 100) { nodes { url } } after: __typename }", nil)), &got))
	assert.Equal(t, slices.Repeat([]struct{ URL string }{{url}}, 100), got.Links.Nodes)
	assert.Equal(t, "QueryQuery", got.Before+got.After)
}

func TestAnEmptyListIsNotNull(t *testing.T) {
	t.Parallel()
	assert.JSONEq(t, `{"utmTemplates": [], "listSources": []}`, newAPI(t).data(`{ utmTemplates { name } listSources { id } }`, nil))
}
