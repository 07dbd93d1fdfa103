package recheck

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/provider"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
)

const bad, good = "https://bad.example/", "https://good.example/"

// oracle is a provider that costs one request a URL and remembers nothing.
type oracle struct {
	now    func() time.Time
	listed map[string]bool
	down   error
	asked  []string
}

func (f *fixture) provide(budget int) *oracle {
	o := &oracle{now: f.Now, listed: map[string]bool{bad: true}}
	f.Providers = []Provider{{o, budget}}
	f.after(0) // The first pass finds no links, and the next is a day away.
	return o
}

func (*oracle) Name() string { return "Oracle" }

func (o *oracle) Check(ctx context.Context, urls []string, spend func(context.Context) error) (map[string]provider.Verdict, error) {
	verdicts := map[string]provider.Verdict{}
	for _, url := range urls {
		if err := spend(ctx); err != nil {
			return verdicts, err
		}
		if o.asked = append(o.asked, url); o.down != nil {
			return verdicts, o.down
		}
		if verdicts[url] = (provider.Verdict{}); o.listed[url] {
			verdicts[url] = provider.Verdict{Reason: "suspected phishing", Expires: o.now().Add(provider.Lifetime)}
		}
	}
	return verdicts, nil
}

func TestNewAndEditedLinksAreCheckedAtOnceAndOnlyOnce(t *testing.T) {
	f := newFixture(t)
	o := f.provide(1000)
	ids := f.create(bad, good)
	assert.Equal(t, 2, f.budget().Backlog)
	f.after(0)
	assert.Zero(t, f.budget().Backlog)
	assert.Equal(t, "Oracle lists a destination of this link as suspected phishing.", f.get(ids[0]).Blocks[0].Reason)
	assert.False(t, f.blocked(ids[1]))

	// A write that lands late carries an earlier mark than the links already checked.
	f.clock.Advance(-time.Second)
	late, err := f.links.Create(t.Context(), owner, link.Input{Settings: link.Settings{URL: good, FallbackURL: bad}}, "")
	require.NoError(t, err)
	f.after(time.Minute)
	assert.True(t, f.blocked(late.Link.ID))
	f.after(time.Minute)
	assert.Equal(t, []string{bad, good, good, bad}, o.asked)

	_, err = f.links.Update(t.Context(), owner, ids[1], link.Edit{Settings: link.Settings{URL: bad}})
	require.NoError(t, err)
	f.after(0)
	assert.True(t, f.blocked(ids[1]))
}

func TestABlockIsRenewedWhileListedAndThenLiftedAlone(t *testing.T) {
	f := newFixture(t)
	o := f.provide(1000)
	ids := f.create(bad, bad)
	takedown := link.Block{Source: link.SourceAdmin}
	_, err := f.links.Block(t.Context(), screening.Selection{ID: ids[1]}, takedown)
	require.NoError(t, err)
	f.after(0)
	f.after(provider.Lifetime - renewBefore)
	f.clock.Advance(provider.Lifetime - renewBefore)
	assert.True(t, f.blocked(ids[0]))

	clear(o.listed)
	f.after(0)
	assert.False(t, f.blocked(ids[0]))
	assert.Equal(t, []link.Block{takedown}, f.get(ids[1]).Blocks)
	o.asked = nil
	f.after(time.Minute)
	assert.Empty(t, o.asked)
}

func TestAnOutageBlocksNobodyAndIsRetried(t *testing.T) {
	f := newFixture(t)
	o := f.provide(1000)
	known := f.create(bad)[0]
	f.after(0)
	o.down = errors.New("down")
	waiting := f.create(bad)[0]
	require.ErrorIs(t, f.run(0), o.down)
	f.after(time.Second)
	assert.Len(t, o.asked, 2, "it backs off")
	assert.Equal(t, "down", f.budget().LastError)
	require.ErrorIs(t, f.run(provider.Lifetime), o.down)
	assert.False(t, f.blocked(known), "an old verdict is not enforced")
	assert.False(t, f.blocked(waiting))

	o.down = nil
	f.after(time.Minute)
	assert.True(t, f.blocked(known))
	assert.True(t, f.blocked(waiting))
	assert.Empty(t, f.budget().LastError)
}

func TestTheBudgetIsSpreadOverTheDayAndNoLinkIsSkipped(t *testing.T) {
	f := newFixture(t)
	o := f.provide(200)
	var urls []string
	for i := range pageSize + 10 {
		urls = append(urls, fmt.Sprint(good, i))
	}
	f.create(urls...)
	f.after(0)
	assert.Equal(t, Budget{Provider: "Oracle", Limit: 200, Used: 50, Backlog: 160, ResetsAt: f.Now().Add(day)}, f.budget())
	f.after(day - time.Second)
	assert.Equal(t, 180, f.budget().Used, "a tenth is kept for renewing blocks")
	f.after(time.Second)
	assert.Equal(t, urls, o.asked)

	_, err := New(f.Options).Budgets(t.Context(), owner)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
}

func TestLinksAreCheckedAgainNewAndBusyOnesFirst(t *testing.T) {
	f := newFixture(t)
	o := f.provide(1000)
	ids := f.create(good+"new", good+"busy", good+"quiet")
	f.after(0)
	o.listed[good+"new"] = true
	f.after(secondCheckDelay + time.Second)
	assert.True(t, f.blocked(ids[0]))

	o.listed[good+"busy"], o.listed[good+"quiet"] = true, true
	require.NoError(t, f.links.CopyClicks(t.Context(), map[link.ID]totals.Clicks{ids[1]: {People: 50, Latest: f.Now().Add(time.Minute)}}))
	f.after(busyEvery)
	assert.True(t, f.blocked(ids[1]))
	assert.False(t, f.blocked(ids[2]))
	f.after(day)
	assert.True(t, f.blocked(ids[2]))
}

func TestAnAllowedHostIsNotPutToAProvider(t *testing.T) {
	f := newFixture(t)
	o := f.provide(1000)
	_, err := blocklist.NewAdmin(f.Lists, audit.New(f.DB, testenv.Logger(t), f.Now)).Add(t.Context(), admin, blocklist.Allow, "bad.example", "")
	require.NoError(t, err)
	require.NoError(t, f.Lists.Sync(t.Context()))
	id := f.create(bad)[0]
	f.after(0)
	assert.False(t, f.blocked(id))
	assert.Empty(t, o.asked)
}
