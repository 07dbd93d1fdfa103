package main

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/app/cli"
	"hopline/internal/app/config"
	"hopline/internal/dev/shlinktest"
	"hopline/internal/dev/testenv"
)

func TestARunningShlinkMovesInOnceWithItsRulesAndVisits(t *testing.T) {
	t.Parallel()
	s, folder := migrated(t).server(), t.TempDir()
	s.mustCreate(vars{"url": "https://example.com/ours", "alias": "taken"})
	made := time.Now().AddDate(0, 0, -9).Truncate(time.Second)
	visited := made.Add(time.Hour)
	menu := &shlinktest.Link{
		Code: "food/menu", Created: made, Visits: []time.Time{visited, visited, visited.Add(time.Hour)},
		Rules: []shlinktest.Object{shlinktest.Rule(1, "https://example.com/vegan", "query-param diet=vegan")},
	}
	shlink := shlinktest.New(t, made.AddDate(0, 0, 1), menu, &shlinktest.Link{Code: "taken", Domain: "brand.example", Created: made, Visits: []time.Time{visited}})
	move := func(flags ...string) string {
		var out, said bytes.Buffer
		require.NoError(t, cli.Run(t.Context(), config.Server, append(flags, "import", "--shlink", shlink.URL, "--work-dir", folder), cli.Console{
			Environ: []string{"HOPLINE_BASE_URL=" + s.base, "HOPLINE_API_KEY=" + s.key, "SHLINK_API_KEY=" + shlinktest.Key}, Out: &out, Err: &said, After: time.After,
		}), &said)
		return out.String()
	}

	assert.Equal(t, "1 created, 0 updated, 0 unchanged, 1 skipped, 0 failed\n3 clicks added, 0 there already, 0 without a link, 0 failed\n", move())
	shlink.Change(func() { shlink.Now, menu.Visits = made.AddDate(0, 0, 3), append(menu.Visits, made.AddDate(0, 0, 2)) })
	assert.Equal(t, "1 created, 0 updated, 1 unchanged, 0 skipped, 0 failed\n2 clicks added, 3 there already, 0 without a link, 0 failed\n", move("--conflicts=new-code"))

	var got struct{ Nodes []importedLink }
	testenv.Eventually(t, "the visits are counted", func() bool {
		got = ask[struct{ Nodes []importedLink }](s.client, `{ it: links { nodes { url importedClicks clickCount } } }`, nil)
		total := 0
		for _, l := range got.Nodes {
			total += l.ClickCount
		}
		return total >= 5
	})
	assert.ElementsMatch(t, []importedLink{
		{URL: "https://example.com/ours"}, {URL: "https://example.com/food/menu", ClickCount: 4}, {URL: "https://example.com/brand.exampletaken", ClickCount: 1},
	}, got.Nodes)
	assert.Equal(t, []slice{{"ES", 4}}, s.stats("food/menu", "UTC").Countries)
	assert.Equal(t, "https://example.com/vegan?diet=vegan", s.location("food/menu?diet=vegan"))
}
