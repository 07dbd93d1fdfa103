package moderation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/spam"
	"hopline/internal/link"
)

// scored runs the scorer, and returns the signals of each URL in the queue.
func (f *fixture) scored() map[string][]spam.Signal {
	f.t.Helper()
	f.clock.Advance(time.Minute)
	require.NoError(f.t, f.score(f.t.Context()))
	signals := map[string][]spam.Signal{}
	for _, c := range f.queue(Filter{}) {
		signals[c.URL] = c.Signals
	}
	return signals
}

func numbered(format string, from, to int) (texts []string) {
	for i := from; i < to; i++ {
		texts = append(texts, fmt.Sprintf(format, i))
	}
	return texts
}

func TestSignalsQueueNewAndEditedLinks(t *testing.T) {
	f, ctx := install(t), t.Context()
	shop := f.owner("shop")
	require.NoError(t, errorOf(f.blocklist.Add(ctx, admin, blocklist.Allow, "t.co", "")))
	links := f.create(shop, "https://example.com/", "https://203.0.113.9/", "https://bit.ly/x", "https://t.co/x")
	assert.Equal(t, map[string][]spam.Signal{"https://203.0.113.9/": {spam.AddressHost}, "https://bit.ly/x": {spam.Shortener}}, f.scored())
	assert.False(t, f.current(links[1]).Target().Blocked)

	require.NoError(t, f.Dismiss(ctx, admin, links[1].ID))
	require.NoError(t, errorOf(f.links.Update(ctx, shop, links[0].ID, link.Edit{Settings: link.Settings{FallbackURL: "https://exаmple.com/"}})))
	want := map[string][]spam.Signal{"https://xn--exmple-4nf.com/": {spam.LookAlike}, "https://bit.ly/x": {spam.Shortener}}
	assert.Equal(t, want, f.scored())
	f.report(links[0])
	assert.Equal(t, want, f.scored(), "a report keeps the evidence")
}

func TestTheScorerMovesACaseWithItsLink(t *testing.T) {
	f, ctx := install(t), t.Context()
	shop := f.owner("shop")
	reported := f.create(shop, "https://before.example/")[0]
	f.report(reported)
	require.NoError(t, errorOf(f.links.Update(ctx, shop, reported.ID, link.Edit{Settings: link.Settings{URL: "https://after.example/"}})))

	f.clock.Advance(2 * scoreLag)
	require.NoError(t, f.score(ctx))
	assert.Len(t, f.queue(Filter{Host: "after.example"}), 1)
}

func TestOnlyANewAccountsBurstIsSampled(t *testing.T) {
	f := install(t)
	old := f.owner("old")
	f.clock.Set(f.now().Add(2 * newWorkspaceAge).Truncate(time.Hour))
	young := f.owner("young")
	f.create(old, numbered("https://old.example/%d", 0, 70)...)
	f.create(young, numbered("https://young.example/%d", 0, burstLinks)...)
	assert.Empty(t, f.scored())

	f.create(young, numbered("https://young.example/%d", burstLinks, 90)...)
	queued := f.scored()
	assert.Len(t, queued, burstSample)
	for url, signals := range queued {
		assert.Contains(t, url, "young")
		assert.Equal(t, []spam.Signal{spam.Burst}, signals)
	}
}

func TestTheClassifierLearnsFromListsAndLongStandingLinks(t *testing.T) {
	f, ctx := install(t), t.Context()
	trained := func() Training {
		require.NoError(t, f.train(ctx))
		training, err := f.Classifier(ctx, admin)
		require.NoError(t, err)
		return training
	}
	shop := f.owner("shop")
	f.clock.Advance(2 * newWorkspaceAge)
	good := f.create(shop, numbered("https://site%d.example/blog/recipes", 0, 260)...)
	f.report(good[0])
	f.takeDown(Subject{Link: good[1].ID})
	list := filepath.Join(t.TempDir(), "urls")
	require.NoError(t, os.WriteFile(list, []byte(strings.Join(numbered("https://site%d.example/verify-account.php", 300, 550), "\n")+"\n"), 0o600))
	loader, err := blocklist.NewLoader(f.options.Lists, []string{list}, nil, t.TempDir())
	require.NoError(t, err)
	require.NoError(t, loader.Load(ctx))

	early := trained()
	assert.False(t, early.Enabled)
	assert.Contains(t, early.Shortfall, "has 251 and 0")

	f.clock.Advance(trustedAge + time.Hour)
	later := trained()
	require.True(t, later.Enabled, later.Shortfall)
	assert.Equal(t, examplesPerSource/samplingPoints-2, later.Good, "one moment gives only its share, less the queued and the blocked link")
	assert.Greater(t, later.Recall, 0.9)

	links := f.create(shop, "https://unseen.example/verify-account.php", "https://unseen.example/blog/recipes")
	queued := f.scored()
	assert.Equal(t, []spam.Signal{spam.Classifier}, queued[links[0].URL])
	assert.NotContains(t, queued, links[1].URL)
	assert.False(t, f.current(links[0]).Target().Blocked)
}
