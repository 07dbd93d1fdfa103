package link

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
)

var takedown = Block{Source: SourceAdmin, Key: "first", Reason: "Phishing."}

func blockLinks(f *fixture, links Selection, block Block) int {
	f.t.Helper()
	changed, err := f.Block(f.ctx, links, block)
	require.NoError(f.t, err)
	return changed
}

func TestBlocks(t *testing.T) {
	s := newSite(t)

	s.run("no edit and no other code lifts a block", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page, FallbackURL: page + "2", MaxClicks: 5}}).ID
		blockLinks(f, Selection{ID: id}, takedown)
		_, err := f.Update(f.ctx, f.caller, id, Edit{Settings: Settings{URL: page + "3"}, Blanks: Null("fallbackUrl")})
		refused(t, err, "URL_BLOCKED url", "URL_BLOCKED fallbackUrl")

		edited := f.update(id, Edit{Settings: Settings{URL: page, Disabled: true}, Alias: Set("escape")})
		assert.Equal(t, []Block{takedown}, edited.Blocks)
		assert.Equal(t, edited.Target, f.target(Key("", "escape")))
		assert.Equal(t, Blocked, f.status(Key("", "escape")))
		f.update(id, Edit{Blanks: Zero("disabled")})
		_, admitted, err := f.spend(id)
		require.NoError(t, err)
		assert.False(t, admitted)
	})

	s.run("each block is lifted by itself, and a verdict lapses without a job", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page, MaxClicks: 5}}).ID
		verdict := Block{Source: SourceSafeBrowsing, Until: f.in(30 * time.Minute)}
		blockLinks(f, Selection{ID: id}, verdict)
		blockLinks(f, Selection{ID: id}, takedown)
		assert.Equal(t, &takedown, f.target(id).Block)
		_, err := f.Unblock(f.ctx, Selection{ID: id}, takedown.Source, takedown.Key)
		require.NoError(t, err)
		assert.Equal(t, &verdict, f.target(id).Block)

		verdict.Until = f.in(time.Hour)
		assert.Equal(t, 1, blockLinks(f, Selection{ID: id}, verdict))
		f.clock.Advance(time.Hour - time.Second)
		assert.Equal(t, Blocked, f.status(id))
		f.clock.Advance(time.Second)
		assert.Equal(t, Active, f.status(id))
		_, admitted, err := f.spend(id)
		require.NoError(t, err)
		assert.True(t, admitted)
		require.NoError(t, f.ExpiryJob(0).Run(f.ctx, nil))
		assert.Empty(t, f.get(id).Blocks)
		assert.EqualValues(t, Active, f.raw(id)["state"])
	})

	s.run("a lapsed block is lifted also when the last click comes before the sweep", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page, MaxClicks: 1}}).ID
		blockLinks(f, Selection{ID: id}, Block{Source: SourceSafeBrowsing, Until: f.in(time.Minute)})
		f.clock.Advance(time.Minute)
		_, admitted, err := f.spend(id)
		require.NoError(t, err)
		require.True(t, admitted)
		require.NoError(t, f.ExpiryJob(0).Run(f.ctx, nil))
		assert.Empty(t, f.get(id).Blocks)
		assert.EqualValues(t, UsedUp, f.raw(id)["state"])
	})

	s.run("a host selects its subdomains and fallbacks, in any spelling", func(t *testing.T, f *fixture) {
		links := f.createAll(Input{Settings: Settings{URL: "https://bücher.example/"}}, Input{Settings: Settings{URL: page, FallbackURL: "https://a.b.BÜCHER.example./"}},
			Input{Settings: Settings{URL: "https://bücher.example.com/"}}, Input{Settings: Settings{URL: "https://xn--bcher-kva.example-too/"}}, Input{Settings: Settings{URL: "http://[::ffff:192.0.2.1]/"}})
		assert.Equal(t, 2, blockLinks(f, Selection{Host: "Bücher.example"}, takedown))
		assert.Equal(t, 1, blockLinks(f, Selection{Host: "192.0.2.1"}, takedown))
		for i, want := range []Status{Blocked, Blocked, Active, Active, Blocked} {
			assert.Equal(t, want, f.status(links[i].ID), links[i].URL)
		}
		_, err := f.Block(f.ctx, Selection{Host: "not a host"}, takedown)
		refused(t, err, "INVALID host")
		_, err = f.Block(f.ctx, Selection{}, takedown)
		assert.Error(t, err)
	})

	s.run("a workspace is blocked page by page, and no other", func(t *testing.T, f *fixture) {
		other := s.server(t).create(Input{Settings: Settings{URL: page}})
		links := f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page}}}, sweepPage+5)...)
		assert.Equal(t, len(links), blockLinks(f, Selection{Workspace: f.caller.Workspace}, takedown))
		blocked, _, err := f.Count(f.ctx, f.caller, Filter{Status: Blocked})
		require.NoError(t, err)
		assert.EqualValues(t, len(links), blocked)
		assert.Equal(t, Active, f.status(other.ID))
	})

	s.run("a caution outlasts an edit", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		_, err := f.SetCaution(f.ctx, Selection{ID: id}, true)
		require.NoError(t, err)
		f.update(id, Edit{Settings: Settings{URL: page + "2"}})
		assert.True(t, f.target(id).Caution)
	})

	s.run("a broken link is listed as such, and falls back if its owner chose that", func(t *testing.T, f *fixture) {
		links := f.createAll(Input{Settings: Settings{URL: page, FallbackURL: page + "2"}}, Input{Settings: Settings{URL: page}})
		for i, tried := range []string{page, page + "earlier"} {
			_, err := f.SetBroken(f.ctx, links[i].ID, tried, true)
			require.NoError(t, err)
		}
		for i, broken := range []bool{true, false} {
			listed, err := f.List(f.ctx, f.caller, Query{First: 5, Filter: Filter{Broken: &broken}})
			require.NoError(t, err)
			require.Len(t, listed.Items, 1)
			assert.Equal(t, links[i].ID, listed.Items[0].ID)
		}
		id := links[0].ID
		for status, want := range map[Status]bool{Expired: true, UsedUp: true, Disabled: true, Active: false, Scheduled: false, Blocked: false, Deleted: false} {
			assert.Equal(t, want, f.target(id).FallsBack(status), status)
		}
		f.update(id, Edit{Settings: Settings{FallbackWhenBroken: true}})
		assert.True(t, f.target(id).FallsBack(Active))
		assert.False(t, f.update(id, Edit{Settings: Settings{URL: page + "3"}}).Broken)
	})

	s.run("a fallback gets the checks of a destination", func(t *testing.T, f *fixture) {
		f.Links = f.open(s.db, Options{HTTPSOnly: true})
		_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: "HTTP://example.com/", FallbackURL: "https://www.listed.example/"}}, "")
		refused(t, err, "INVALID_URL url", "URL_BLOCKED fallbackUrl")
		_, err = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: "HTTPS://example.com/", FallbackURL: "https://hop.example/s/loop"}}, "")
		refused(t, err, "INVALID_URL fallbackUrl")
		plain := f.create(Input{Settings: Settings{URL: page}})
		assert.NotEqual(t, plain.ID, f.create(Input{Settings: Settings{URL: page, FallbackURL: page}, ReuseExisting: true}).ID)
	})
}

func TestWalksCrossWorkspacesAndLeaveOutDeletedLinks(t *testing.T) {
	s := newSite(t)
	f, other := s.server(t), s.server(t)
	other.clock = f.clock
	other.Links = other.open(s.db, Options{})
	a, b := f.create(Input{Settings: Settings{URL: page}, Alias: new("a")}).ID, other.create(Input{Settings: Settings{URL: page}, Alias: new("b")}).ID
	require.NoError(t, f.Delete(f.ctx, f.caller, f.create(Input{Settings: Settings{URL: page}, Alias: new("gone")}).ID))
	ids := func(links []*Link, err error) []ID {
		require.NoError(t, err)
		return idsOf(links)
	}
	assert.ElementsMatch(t, []ID{a, b}, ids(f.Fresh(f.ctx, 0, 1)), "a page does not split one mark")
	mark := f.get(a).Mark
	f.clock.Advance(time.Second)
	f.update(a, Edit{Alias: Set("é")})
	other.update(b, Edit{Settings: Settings{FallbackURL: page}})
	assert.Equal(t, []ID{b}, ids(f.Fresh(f.ctx, mark, 5)))
	assert.Equal(t, []ID{b}, ids(f.All(f.ctx, a, 5)))

	require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{a: {People: busyClicks, Latest: f.in(0)}, b: {People: 1, Latest: f.in(0)}}))
	busy, err := f.Busy(f.ctx, f.in(-time.Hour), 5)
	require.NoError(t, err)
	assert.Equal(t, []ID{a}, busy)

	for _, pasted := range []string{"a", " https://HOP.example/s/%C3%A9?from=mail ", "hop.example/s/a/"} {
		found, err := f.Resolve(f.ctx, pasted)
		require.NoError(t, err, pasted)
		assert.Equal(t, a, found.ID)
	}
	for _, pasted := range []string{"", "gone", "https://example.com/s/a"} {
		_, err := f.Resolve(f.ctx, pasted)
		refused(t, err, "NOT_FOUND url")
	}
	_, err = f.Inspect(f.ctx, f.caller, b)
	refused(t, err, "FORBIDDEN")
	inspected, err := f.Inspect(f.ctx, f.with(auth.Admin), b)
	require.NoError(t, err)
	assert.Equal(t, other.get(b), inspected)
}
