package screening_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
)

var takedown = link.Block{Source: link.SourceAdmin, Key: "first", Reason: "Phishing."}

func blockLinks(f *linktest.Fixture, links screening.Selection, block link.Block) int {
	f.T.Helper()
	changed, err := f.Block(f.Ctx, links, block)
	require.NoError(f.T, err)
	return changed
}

func TestBlocks(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("no edit and no other code lifts a block", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, FallbackURL: linktest.Page + "2", MaxClicks: 5}}).ID
		blockLinks(f, screening.Selection{ID: id}, takedown)
		_, err := f.Update(f.Ctx, f.Caller, id, link.Edit{Settings: link.Settings{URL: linktest.Page + "3"}, Blanks: link.Null("fallbackUrl")})
		linktest.Refused(t, err, "URL_BLOCKED url", "URL_BLOCKED fallbackUrl")

		edited := f.MustUpdate(id, link.Edit{Settings: link.Settings{URL: linktest.Page, Disabled: true}, Alias: link.Set("escape")})
		assert.Equal(t, []link.Block{takedown}, edited.Blocks)
		assert.Equal(t, edited.Target(), f.Target(link.Key("", "escape")))
		assert.Equal(t, link.Blocked, f.Status(link.Key("", "escape")))
		f.MustUpdate(id, link.Edit{Blanks: link.Zero("disabled")})
		_, admitted, err := f.Visit(id)
		require.NoError(t, err)
		assert.False(t, admitted)
	})

	s.Run("each block is lifted by itself, and a verdict lapses without a job", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, MaxClicks: 5}}).ID
		verdict := link.Block{Source: link.SourceSafeBrowsing, Until: f.In(30 * time.Minute)}
		blockLinks(f, screening.Selection{ID: id}, verdict)
		blockLinks(f, screening.Selection{ID: id}, takedown)
		assert.Equal(t, &takedown, f.Target(id).Block)
		_, err := f.Unblock(f.Ctx, screening.Selection{ID: id}, takedown.Source, takedown.Key)
		require.NoError(t, err)
		assert.Equal(t, &verdict, f.Target(id).Block)

		verdict.Until = f.In(time.Hour)
		assert.Equal(t, 1, blockLinks(f, screening.Selection{ID: id}, verdict))
		f.Clock.Advance(time.Hour - time.Second)
		assert.Equal(t, link.Blocked, f.Status(id))
		f.Clock.Advance(time.Second)
		assert.Equal(t, link.Active, f.Status(id))
		_, admitted, err := f.Visit(id)
		require.NoError(t, err)
		assert.True(t, admitted)
		require.NoError(t, f.ExpiryJob(0).Run(f.Ctx, nil))
		assert.Empty(t, f.MustGet(id).Blocks)
		assert.EqualValues(t, link.Active, f.Raw(id)["state"])
	})

	s.Run("a lapsed block is lifted also when the last click comes before the sweep", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, MaxClicks: 1}}).ID
		blockLinks(f, screening.Selection{ID: id}, link.Block{Source: link.SourceSafeBrowsing, Until: f.In(time.Minute)})
		f.Clock.Advance(time.Minute)
		_, admitted, err := f.Visit(id)
		require.NoError(t, err)
		require.True(t, admitted)
		require.NoError(t, f.ExpiryJob(0).Run(f.Ctx, nil))
		assert.Empty(t, f.MustGet(id).Blocks)
		assert.EqualValues(t, link.UsedUp, f.Raw(id)["state"])
	})

	s.Run("a host selects its subdomains and fallbacks, in any spelling", func(t *testing.T, f *linktest.Fixture) {
		links := f.MustCreateAll(link.Input{Settings: link.Settings{URL: "https://bücher.example/"}}, link.Input{Settings: link.Settings{URL: linktest.Page, FallbackURL: "https://a.b.BÜCHER.example./"}},
			link.Input{Settings: link.Settings{URL: "https://bücher.example.com/"}}, link.Input{Settings: link.Settings{URL: "https://xn--bcher-kva.example-too/"}}, link.Input{Settings: link.Settings{URL: "http://[::ffff:192.0.2.1]/"}})
		assert.Equal(t, 2, blockLinks(f, screening.Selection{Host: "Bücher.example"}, takedown))
		assert.Equal(t, 1, blockLinks(f, screening.Selection{Host: "192.0.2.1"}, takedown))
		for i, want := range []link.Status{link.Blocked, link.Blocked, link.Active, link.Active, link.Blocked} {
			assert.Equal(t, want, f.Status(links[i].ID), links[i].URL)
		}
		_, err := f.Block(f.Ctx, screening.Selection{Host: "not a host"}, takedown)
		linktest.Refused(t, err, "INVALID host")
		_, err = f.Block(f.Ctx, screening.Selection{}, takedown)
		assert.Error(t, err)
	})

	s.Run("a workspace is blocked page by page, and no other", func(t *testing.T, f *linktest.Fixture) {
		other := s.Server(t).MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
		links := f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page}}}, store.SweepPage+5)...)
		assert.Equal(t, len(links), blockLinks(f, screening.Selection{Workspace: f.Caller.Workspace}, takedown))
		blocked, _, err := f.Count(f.Ctx, f.Caller, search.Filter{Status: link.Blocked})
		require.NoError(t, err)
		assert.EqualValues(t, len(links), blocked)
		assert.Equal(t, link.Active, f.Status(other.ID))
	})

	s.Run("a caution outlasts an edit", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		_, err := f.SetCaution(f.Ctx, screening.Selection{ID: id}, true)
		require.NoError(t, err)
		f.MustUpdate(id, link.Edit{Settings: link.Settings{URL: linktest.Page + "2"}})
		assert.True(t, f.Target(id).Caution)
	})

	s.Run("a broken link is listed as such, and falls back if its owner chose that", func(t *testing.T, f *linktest.Fixture) {
		links := f.MustCreateAll(link.Input{Settings: link.Settings{URL: linktest.Page, FallbackURL: linktest.Page + "2"}}, link.Input{Settings: link.Settings{URL: linktest.Page}})
		for i, tried := range []string{linktest.Page, linktest.Page + "earlier"} {
			_, err := f.SetBroken(f.Ctx, links[i].ID, tried, true)
			require.NoError(t, err)
		}
		for i, broken := range []bool{true, false} {
			listed, err := f.List(f.Ctx, f.Caller, search.Query{First: 5, Filter: search.Filter{Broken: &broken}})
			require.NoError(t, err)
			require.Len(t, listed.Items, 1)
			assert.Equal(t, links[i].ID, listed.Items[0].ID)
		}
		id := links[0].ID
		for status, want := range map[link.Status]bool{link.Expired: true, link.UsedUp: true, link.Disabled: true, link.Active: false, link.Scheduled: false, link.Blocked: false, link.Deleted: false} {
			assert.Equal(t, want, f.Target(id).FallsBack(status), status)
		}
		f.MustUpdate(id, link.Edit{Settings: link.Settings{FallbackWhenBroken: true}})
		assert.True(t, f.Target(id).FallsBack(link.Active))
		assert.False(t, f.MustUpdate(id, link.Edit{Settings: link.Settings{URL: linktest.Page + "3"}}).Broken)
	})

	s.Run("a fallback gets the checks of a destination", func(t *testing.T, f *linktest.Fixture) {
		f.Links = f.Open(s.DB, store.Options{HTTPSOnly: true})
		_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: "HTTP://example.com/", FallbackURL: "https://www.listed.example/"}}, "")
		linktest.Refused(t, err, "INVALID_URL url", "URL_BLOCKED fallbackUrl")
		_, err = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: "HTTPS://example.com/", FallbackURL: "https://hop.example/s/loop"}}, "")
		linktest.Refused(t, err, "INVALID_URL fallbackUrl")
		plain := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
		assert.NotEqual(t, plain.ID, f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, FallbackURL: linktest.Page}, ReuseExisting: true}).ID)
	})
}

func TestWalksCrossWorkspacesAndLeaveOutDeletedLinks(t *testing.T) {
	s := linktest.NewSite(t)
	f, other := s.Server(t), s.Server(t)
	other.Clock = f.Clock
	other.Links = other.Open(s.DB, store.Options{})
	a, b := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("a")}).ID, other.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("b")}).ID
	require.NoError(t, f.Delete(f.Ctx, f.Caller, f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("gone")}).ID, nil))
	ids := func(links []*link.Link, err error) []link.ID {
		require.NoError(t, err)
		return linktest.IDsOf(links)
	}
	assert.ElementsMatch(t, []link.ID{a, b}, ids(f.ScreenedAfter(f.Ctx, 0, 1)), "a page does not split one stamp")
	stamp := f.MustGet(a).ScreenedAt
	f.Clock.Advance(time.Second)
	f.MustUpdate(a, link.Edit{Alias: link.Set("é")})
	other.MustUpdate(b, link.Edit{Settings: link.Settings{FallbackURL: linktest.Page}})
	assert.Equal(t, []link.ID{b}, ids(f.ScreenedAfter(f.Ctx, stamp, 5)))
	assert.Equal(t, []link.ID{b}, ids(f.ByID(f.Ctx, a, 5)))

	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{a: {People: 10, Latest: f.In(0)}, b: {People: 1, Latest: f.In(0)}}))
	busy, err := f.Busy(f.Ctx, f.In(-time.Hour), 5)
	require.NoError(t, err)
	assert.Equal(t, []link.ID{a}, busy)

	for _, pasted := range []string{"a", " https://HOP.example/s/%C3%A9?from=mail ", "hop.example/s/a/"} {
		found, err := f.Resolve(f.Ctx, pasted)
		require.NoError(t, err, pasted)
		assert.Equal(t, a, found.ID)
	}
	for _, pasted := range []string{"", "gone", "https://example.com/s/a"} {
		_, err := f.Resolve(f.Ctx, pasted)
		linktest.Refused(t, err, "NOT_FOUND url")
	}
	_, err = f.Inspect(f.Ctx, f.Caller, b)
	linktest.Refused(t, err, "FORBIDDEN")
	inspected, err := f.Inspect(f.Ctx, f.With(auth.Admin), b)
	require.NoError(t, err)
	assert.Equal(t, other.MustGet(b), inspected)
}
