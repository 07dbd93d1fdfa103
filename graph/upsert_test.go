package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/graph/generated"
)

func TestAnUpsertKeepsAbsentFieldsAndClearsNullOnes(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const shown = ` outcome link { title hasPassword redirectType forwardQuery } userErrors { code field } `
	upsert := func(fields string) string {
		return a.change(`upsertLink(input: {externalId: "a", url: "https://example.com/", ` + fields + `}) {` + shown + `}`)
	}
	const link = `"link": {"title": "Spring", "hasPassword": true, "redirectType": "MOVED_PERMANENTLY", "forwardQuery": true}, "userErrors": []`
	assert.JSONEq(t, `{"outcome": "CREATED", `+link+`}`, upsert(`title: "Spring", password: "open sesame", redirectType: MOVED_PERMANENTLY, forwardQuery: true`))
	assert.JSONEq(t, `{"outcome": "UNCHANGED", `+link+`}`, upsert(``))

	assert.JSONEq(t, `{"results": [
		{"outcome": "UPDATED", "link": {"title": null, "hasPassword": false, "redirectType": "MOVED_PERMANENTLY", "forwardQuery": true}, "userErrors": []},
		{"outcome": null, "link": null, "userErrors": [{"code": "INVALID_URL", "field": ["inputs", "1", "url"]}]}
	]}`, a.change(`upsertLinks(inputs: [
		{externalId: "a", url: "https://example.com/", title: null, password: null}, {externalId: "b", url: ""}
	]) { results {`+shown+`} }`))
}

func TestAnUpsertTakesEveryFieldThatACreateDoes(t *testing.T) {
	t.Parallel()
	types := generated.NewExecutableSchema(generated.Config{}).Schema().Types
	for _, field := range types["CreateLinkInput"].Fields {
		if field.Name != "reuseExisting" {
			same := types["UpsertLinkInput"].Fields.ForName(field.Name)
			require.NotNil(t, same, field.Name)
			assert.Nil(t, same.DefaultValue, "a default would overwrite %s", field.Name)
		}
	}
}
