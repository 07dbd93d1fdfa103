package link

import (
	"context"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

// limit gives the fixture's caller a quota.
func limitLinks(f *fixture, linksPerHour int) {
	f.limiter = ratelimit.New(nil, nil, f.clock.Now, testenv.Logger(f.t))
	f.caller.Quota = auth.Quota{LinksPerHour: linksPerHour, Account: "account"}
	f.caller.Address = netip.MustParseAddr("192.0.2.1")
}

func linksLeft(f *fixture) int {
	f.t.Helper()
	status, err := f.Quota(f.ctx, f.caller)
	require.NoError(f.t, err)
	return status.Remaining
}

func TestQuota(t *testing.T) {
	s := newSite(t)

	s.run("each link of a bulk call counts, and a call that does not fit makes none", func(t *testing.T, f *fixture) {
		limitLinks(f, 5)
		f.createAll(pages(3)...)
		_, err := f.CreateMany(f.ctx, f.caller, pages(3), "key")
		refused(t, err, "RATE_LIMITED")
		assert.Equal(t, time.Hour, fault.All(err)[0].RetryAfter)
		_, err = f.CreateMany(f.ctx, f.caller, pages(6), "")
		refused(t, err, "LIMIT_EXCEEDED inputs")
		assert.Equal(t, 3, f.count())

		_, err = f.CreateMany(f.ctx, f.caller, pages(2), "key")
		require.NoError(t, err, "the refused call left its key free")
		assert.Equal(t, 0, linksLeft(f))
		f.clock.Advance(time.Hour)
		assert.Equal(t, 5, linksLeft(f))
	})

	s.run("refused inputs cost nothing", func(t *testing.T, f *fixture) {
		limitLinks(f, 5)
		twice := Input{Settings: Settings{URL: page}, Alias: new("quota-twice")}
		results, err := f.CreateMany(f.ctx, f.caller, []Input{twice, twice, {Settings: Settings{URL: "https://listed.example/"}}, {Settings: Settings{URL: page}}}, "")
		require.NoError(t, err)
		refused(t, results[1].Err, "ALIAS_TAKEN alias")
		assert.Equal(t, 3, linksLeft(f))
	})

	s.run("a replay and a reuse are free, even with nothing left", func(t *testing.T, f *fixture) {
		limitLinks(f, 2)
		reusable := Input{Settings: Settings{URL: page + "/reusable"}, ReuseExisting: true}
		inputs := []Input{{Settings: Settings{URL: page}}, reusable, reusable}
		first, err := f.CreateMany(f.ctx, f.caller, inputs, "key")
		require.NoError(t, err)
		require.Equal(t, 0, linksLeft(f))

		again, err := f.CreateMany(f.ctx, f.caller, inputs, "key")
		require.NoError(t, err)
		assert.Equal(t, first[0].Link.ID, again[0].Link.ID)
		assert.Equal(t, first[1].Link.ID, f.create(reusable).ID)
	})

	s.run("simultaneous retries pay once", func(t *testing.T, f *fixture) {
		limitLinks(f, 100)
		simultaneously(6, func(int) {
			_, err := f.CreateMany(f.ctx, f.caller, pages(4), "key")
			assert.NoError(t, err)
		})
		assert.Equal(t, 96, linksLeft(f))
	})

	s.run("simultaneous calls make no more than the quota", func(t *testing.T, f *fixture) {
		limitLinks(f, 5)
		simultaneously(12, func(i int) { _, _ = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}}, fmt.Sprint(i)) })
		assert.Equal(t, 5, f.count())
	})

	s.run("a call that MongoDB fails is free, but not one that is abandoned", func(t *testing.T, f *fixture) {
		limitLinks(f, 5)
		aliased := Input{Settings: Settings{URL: page}, Alias: new("quota-abandoned")}
		late, cancel := context.WithTimeout(f.ctx, 0)
		defer cancel()
		_, err := f.Create(late, f.caller, aliased, "")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 5, linksLeft(f))

		abandoned, hangUp := context.WithCancel(f.ctx)
		hangUp()
		_, err = f.Create(abandoned, f.caller, aliased, "")
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, 4, linksLeft(f))
	})

	s.run("an account has one quota, and an open sign-up shares its address's", func(t *testing.T, f *fixture) {
		limitLinks(f, 5)
		f.caller.Quota.ByAddress = true
		f.createAll(pages(3)...)

		f.caller.ID, f.caller.Workspace = "another key", "another"
		assert.Equal(t, 2, linksLeft(f))
		f.caller.Quota.Account = "neighbour"
		assert.Equal(t, 2, linksLeft(f))
		f.caller.Quota.ByAddress = false
		assert.Equal(t, 5, linksLeft(f))
		f.caller.Quota = auth.Quota{LinksPerHour: 5, ByAddress: true}
		assert.Equal(t, 5, linksLeft(f), "anonymous use is counted apart")
	})

	s.run("only who may create has a quota to ask for", func(t *testing.T, f *fixture) {
		limitLinks(f, 0)
		status, err := f.Quota(f.ctx, f.with(auth.CreateLinks))
		require.NoError(t, err)
		assert.Zero(t, status)
		_, err = f.Quota(f.ctx, f.with(auth.ReadLinks))
		refused(t, err, "FORBIDDEN")
	})

	s.run("a stranger makes one plain link at a time, up to the address's quota", func(t *testing.T, f *fixture) {
		limitLinks(f, 1)
		stranger := f.with(auth.CreateLinks)
		stranger.Anonymous, stranger.Address, stranger.Quota = true, f.caller.Address, auth.Quota{LinksPerHour: 1, ByAddress: true}
		for _, inputs := range [][]Input{
			pages(2),
			{{Settings: Settings{URL: page}, Alias: new("mine")}},
			{{Settings: Settings{URL: page}, Prefix: new("mine")}},
			{{Settings: Settings{URL: page, Tags: []string{"tag"}}}},
			{{Settings: Settings{URL: page, Metadata: JSON("{}")}}},
			{{Settings: Settings{URL: page}, ReuseExisting: true}},
			{{Settings: Settings{URL: page}, Blanks: Null("expiresAt")}},
		} {
			_, err := f.CreateMany(f.ctx, stranger, inputs, "")
			refused(t, err, "FORBIDDEN")
		}
		_, err := f.Create(f.ctx, stranger, Input{Settings: Settings{URL: page}}, "key")
		refused(t, err, "FORBIDDEN")

		made, err := f.Create(f.ctx, stranger, Input{Settings: Settings{URL: page}}, "")
		require.NoError(t, err)
		_, err = f.Get(f.ctx, stranger, made.Link.ID)
		refused(t, err, "FORBIDDEN")
		_, err = f.Create(f.ctx, stranger, Input{Settings: Settings{URL: page}}, "")
		refused(t, err, "RATE_LIMITED")
	})
}
