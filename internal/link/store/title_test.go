package store_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
)

func TestTitles(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("a fetched title yields to the owner", func(t *testing.T, f *linktest.Fixture) {
		in := link.Input{Settings: link.Settings{URL: linktest.Page}, FetchTitle: true}
		links := f.MustCreateAll(in, in, in, link.Input{Settings: link.Settings{URL: linktest.Page, Title: "Given"}, FetchTitle: true})
		waiting, err := f.AwaitingTitle(f.Ctx, 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, linktest.IDsOf(links[:3]), linktest.IDsOf(waiting))
		f.MustUpdate(links[1].ID, link.Edit{Settings: link.Settings{Title: "Written"}})
		f.MustUpdate(links[2].ID, link.Edit{Settings: link.Settings{URL: "https://a.example/"}})
		for i, want := range []string{"A page " + strings.Repeat("é", link.MaxTitle-7), "Written", "", "Given"} {
			require.NoError(t, f.SetFetchedTitle(f.Ctx, links[i].ID, linktest.Page, " A\n\x00page\xff "+strings.Repeat("é", link.MaxTitle)))
			l := f.MustGet(links[i].ID)
			assert.Equal(t, want, l.Title)
			assert.Equal(t, want == "", l.FetchingTitle)
		}
	})
}
