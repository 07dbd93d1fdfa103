package imports_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/imports"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheLastRowOfAnImportDecidesALinksDestination(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	write := func(run int64, rows ...imports.Row) {
		importer, err := imports.New(f.Ctx, f.Store, f.Caller, imports.Options{Run: run << 40, Update: true})
		require.NoError(t, err)
		batch, err := importer.Check(f.Ctx, rows)
		require.NoError(t, err)
		_, err = importer.Write(f.Ctx, batch)
		require.NoError(t, err)
	}
	row := func(n int, path string, codes ...string) imports.Row {
		return imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page + path}}, Number: n, Codes: codes}
	}
	first, second := row(1, "/first", "twice"), row(2, "/second", "twice")

	write(2, first, second)
	stored := f.MustGet(link.Key("", "twice"))
	require.Equal(t, second.URL, stored.URL)
	write(2, first, second)
	write(2, first)
	assert.Equal(t, stored, f.MustGet(stored.ID), "a batch that is repeated, even after a later one")

	write(1, first)
	assert.Equal(t, first.URL, f.MustGet(stored.ID).URL, "another import")

	write(3, row(1, "/other", "other", "shared"), row(2, "/waits", "twice", "shared"), row(3, "/last", "twice"))
	assert.Equal(t, linktest.Page+"/last", f.MustGet(stored.ID).URL, "a row that waits for a further code is not overtaken")
}

func TestOnlyAMalformedFallbackIsLeftOut(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	var rows []imports.Row
	for i, fallback := range []string{"ftp://example.com/", "https://listed.example/", linktest.Page + strings.Repeat("a", 1<<16)} {
		rows = append(rows, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page, FallbackURL: fallback}}, Number: i, Codes: []string{fmt.Sprint("code", i)}})
	}
	importer, err := imports.New(f.Ctx, f.Store, f.Caller, imports.Options{Run: 1})
	require.NoError(t, err)
	batch, err := importer.Check(f.Ctx, rows)
	require.NoError(t, err)
	results, err := importer.Write(f.Ctx, batch)
	require.NoError(t, err)

	assert.Equal(t, []imports.Outcome{imports.Created, imports.Refused, imports.Refused}, []imports.Outcome{results[0].Outcome, results[1].Outcome, results[2].Outcome})
	assert.Empty(t, f.MustGet(results[0].Key).FallbackURL)
	linktest.Refused(t, results[0].Err, "INVALID_URL fallbackUrl")
	linktest.Refused(t, results[1].Err, "URL_BLOCKED fallbackUrl")
	linktest.Refused(t, results[2].Err, "LIMIT_EXCEEDED fallbackUrl")
}
