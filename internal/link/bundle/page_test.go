package bundle

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
)

func TestThePageShowsActiveLinksAndNoGuardedDestination(t *testing.T) {
	f := newFixture(t)
	soon, later := f.clock.Now().Add(time.Minute), f.clock.Now().Add(time.Hour)
	ids := f.createLinks(owner,
		link.Input{Settings: link.Settings{Title: "<b>Plain</b>"}, Alias: new("plain")},
		link.Input{Settings: link.Settings{Title: "Internal", Extras: link.Extras{Card: link.Card{Title: "Card"}}}, Alias: new("card")},
		link.Input{Settings: link.Settings{Title: "https://example.com/", MaxClicks: 5}, Alias: new("capped")},
		link.Input{Settings: link.Settings{Title: "Fetched from the page"}, Alias: new("locked"), Password: new("open sesame")},
		link.Input{Settings: link.Settings{ExpiresAt: soon}},
		link.Input{Settings: link.Settings{StartsAt: later}},
	)
	b := f.bundle(ids...)
	for _, restricted := range ids[2:4] {
		_, err := f.SetShown(t.Context(), owner, b.ID, restricted, true)
		require.NoError(t, err)
	}
	f.clock.Advance(2 * time.Minute)

	page, err := f.Page(t.Context(), b.ID)
	require.NoError(t, err)
	assert.Equal(t, []Entry{
		{Title: "<b>Plain</b>", ShortURL: "https://hop.example/plain", Destination: "https://example.com/"},
		{Title: "Card", ShortURL: "https://hop.example/card", Destination: "https://example.com/"},
		{ShortURL: "https://hop.example/capped"},
		{ShortURL: "https://hop.example/locked"},
	}, page.Entries)

	_, err = f.links.Block(t.Context(), screening.Selection{ID: ids[0]}, link.Block{Source: link.SourceAdmin})
	require.NoError(t, err)
	testenv.Eventually(t, "the blocked link leaves the page", func() bool {
		page, err := f.Page(t.Context(), b.ID)
		return err == nil && len(page.Entries) == 3
	})
}

func TestOnlyAPublicBundleOfAWorkspaceInGoodStandingHasAPage(t *testing.T) {
	f := newFixture(t)
	private, suspended := f.bundle(), f.bundle()
	assert.Equal(t, "https://hop.example/-/b/"+private.ID, f.PageURL(private))
	_, err := f.Page(t.Context(), private.ID)
	require.NoError(t, err)

	private, err = f.Update(t.Context(), owner, private.ID, Edit{Public: new(false)})
	require.NoError(t, err)
	assert.Empty(t, f.PageURL(private))
	_, err = f.Page(t.Context(), private.ID)
	require.ErrorIs(t, err, errNotFound)

	f.suspended = func(workspace auth.WorkspaceID) bool { return workspace == owner.Workspace }
	_, err = f.Page(t.Context(), suspended.ID)
	assert.ErrorIs(t, err, errNotFound)
}

func TestThePageShortensLongTextsAndKeepsTheOrderOfManyLinks(t *testing.T) {
	f := newFixture(t)
	inputs := make([]link.Input, 120)
	for i := range inputs {
		inputs[i] = link.Input{Settings: link.Settings{Title: strings.Repeat("é", 500)}, Alias: new("link-" + strconv.Itoa(i))}
	}
	page, err := f.Page(t.Context(), f.bundle(f.createLinks(owner, inputs...)...).ID)
	require.NoError(t, err)
	require.Len(t, page.Entries, len(inputs))
	for i, entry := range page.Entries {
		assert.Equal(t, "https://hop.example/"+*inputs[i].Alias, entry.ShortURL)
		assert.Equal(t, strings.Repeat("é", 199)+"…", entry.Title)
	}
}

func TestThePageHidesTheDestinationOfARoutedLink(t *testing.T) {
	f := newFixture(t)
	input := link.Input{Alias: new("routed")}
	input.Rules = []routing.Rule{{Countries: []string{"GB"}, URL: "https://example.com/gb"}}
	page, err := f.Page(t.Context(), f.bundle(f.createLinks(owner, input)...).ID)
	require.NoError(t, err)
	assert.Equal(t, []Entry{{ShortURL: "https://hop.example/routed"}}, page.Entries)
}
