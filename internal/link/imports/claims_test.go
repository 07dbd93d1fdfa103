package imports_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/imports"
)

// importCodes imports a row for each list of codes, and returns the outcomes. A code that ends in * forwards paths.
func importCodes(f *linktest.Fixture, opts imports.Options, lists ...string) string {
	opts.Run = 1 + rand.Int64N(1<<20)<<40
	importer, err := imports.New(f.Ctx, f.Store, f.Caller, opts)
	require.NoError(f.T, err)
	rows := make([]imports.Row, len(lists))
	for i, list := range lists {
		rows[i].Number, rows[i].URL = i, linktest.Page+"/"+list
		list, rows[i].ForwardPath = strings.CutSuffix(list, "*")
		rows[i].Codes = strings.Fields(list)
	}
	batch, err := importer.Check(f.Ctx, rows)
	require.NoError(f.T, err)
	results, err := importer.Write(f.Ctx, batch)
	require.NoError(f.T, err)
	var outcomes []string
	for _, result := range results {
		outcomes = append(outcomes, string(result.Outcome))
	}
	return strings.Join(outcomes, " ")
}

func TestAnImportAndLetterCase(t *testing.T) {
	s := linktest.NewSite(t)
	reaches := func(f *linktest.Fixture, codes map[string]string) {
		for spelling, code := range codes {
			assert.Equal(f.T, code, f.Reached(spelling).Code(), spelling)
		}
	}
	s.Run("pairs are kept, and generated codes stay exact", func(t *testing.T, f *linktest.Fixture) {
		codes := []string{"Promo", "promo", "aB3xQ", "Ab3Xq", "ab3xq", "Big-Sale Extra"}
		assert.Equal(t, "CREATED"+strings.Repeat(" CREATED", 5), importCodes(f, imports.Options{}, codes...))
		assert.Equal(t, "UNCHANGED"+strings.Repeat(" UNCHANGED", 5), importCodes(f, imports.Options{}, codes...))
		reaches(f, map[string]string{"Promo": "Promo", "promo": "promo", "PROMO": "promo", "Ab3Xq": "Ab3Xq", "AB3XQ": "", "big-sale": "Big-Sale", "EXTRA": "Big-Sale"})
	})
	s.Run("a later pair takes its own spelling and no other", func(t *testing.T, f *linktest.Fixture) {
		importCodes(f, imports.Options{}, "Menu", "Card", "List")
		assert.Equal(t, "CREATED SKIPPED", importCodes(f, imports.Options{DryRun: true}, "menu", "menu again"))
		reaches(f, map[string]string{"menu": "Menu"})
		assert.Equal(t, "CREATED CREATED UPDATED", importCodes(f, imports.Options{Update: true}, "menu", "other card", "List menu list"))
		require.NoError(t, f.Delete(f.Ctx, f.Caller, link.Key("", "menu"), nil))
		f.MustErase(link.Key("", "menu"))
		reaches(f, map[string]string{"menu": "menu", "Menu": "Menu", "MENU": "Menu", "card": "other", "CARD": "Card", "list": "List", "LIST": "List"})
	})
	s.Run("another workspace's spellings and paths are not taken", func(t *testing.T, f *linktest.Fixture) {
		importCodes(f, imports.Options{}, "bank", "Post", "wiki*", "shop/x", "late")
		assert.Equal(t, "UPDATED", importCodes(f, imports.Options{Update: true}, "late*"))
		f.Caller = linktest.NewCaller()
		assert.Equal(t, "SKIPPED SKIPPED SKIPPED SKIPPED SKIPPED CREATED CREATED",
			importCodes(f, imports.Options{}, "BANK", "post", "Wiki/x", "late/x", "shop*", "mine Bank post", "Shop"))
		assert.Equal(t, "UPDATED FAILED", importCodes(f, imports.Options{Update: true}, "mine post BANK", "Shop*"))
		reaches(f, map[string]string{"BANK": "bank", "Bank": "bank", "post": "Post", "Wiki/x": "wiki", "Shop/y": ""})
	})
}
