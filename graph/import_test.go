package graph_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// upload does what the REST API does, and returns the import's id.
func (a *api) upload(file string) string {
	a.t.Helper()
	caller, err := a.workspaces.Authenticate(a.t.Context(), a.token, "", netip.Addr{})
	require.NoError(a.t, err)
	uploaded, err := a.imports.Upload(a.t.Context(), caller, "links.csv", "", strings.NewReader(file))
	require.NoError(a.t, err)
	return string(uploaded.ID)
}

func TestAnImportIsPreviewedRunReportedAndDeleted(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id := `"` + a.upload("url,Tail,clicks,created\nhttps://example.com/,one,41,03/04/2024\nftp://example.com/,two,1,\n") + `"`
	assert.JSONEq(t, `{"nodes": [{"fileName": "links.csv", "status": "UPLOADED", "settings": null, "preview": {"columns": ["url", "Tail", "clicks", "created"]}}]}`,
		a.read(`imports { nodes { fileName status settings { dryRun } preview { columns } } }`))
	assert.JSONEq(t, `{"userErrors": [{"field": ["input", "timeZone"]}]}`,
		a.change(`startImport(id: `+id+`, input: {timeZone: "Nowhere"}) { userErrors { field } }`))
	assert.JSONEq(t, `{"userErrors": [{"field": ["input", "dateOrder"]}]}`, a.change(`startImport(id: `+id+`) { userErrors { field } }`))

	a.change(`startImport(id: ` + id + `, input: {dateOrder: MDY}) { __typename }`)
	assert.JSONEq(t, `{"import": {"status": "CANCELLED"}}`, a.change(`cancelImport(id: `+id+`) { import { status } }`))
	assert.JSONEq(t, `{"import": {"status": "QUEUED", "settings": {"onConflict": "SKIP", "dateOrder": "DMY", "mapping": [{"field": "code", "column": "Tail"}]}}}`,
		a.change(`startImport(id: `+id+`, input: {dateOrder: DMY, tags: ["old"], mapping: [{field: "code", column: "Tail"}]}) {
			import { status settings { onConflict dateOrder mapping { field column } } } }`))
	for _, job := range a.imports.Jobs() {
		require.NoError(t, job.Run(t.Context(), nil))
	}

	assert.JSONEq(t, `{"status": "DONE", "progress": 1, "totalRows": 2, "counts": {"created": 1, "failed": 1}}`,
		a.read(`import(id: `+id+`) { status progress totalRows counts { created failed } }`))
	assert.JSONEq(t, `{"nodes": [{"line": 3, "outcome": "FAILED", "code": "INVALID_URL", "field": "url"}]}`,
		a.read(`importProblems(importId: `+id+`) { nodes { line outcome code field } }`))
	assert.JSONEq(t, `{"importedClicks": 41, "clickCount": 0, "tags": ["old"], "createdAt": "2024-04-03T00:00:00Z"}`,
		a.read(`link(code: "one") { importedClicks clickCount tags createdAt }`))

	a.change(`deleteImport(id: ` + id + `) { deletedId }`)
	assert.Equal(t, "null", a.read(`import(id: `+id+`) { id }`))
}
