package store_test

import (
	"context"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

// limitLinks gives the fixture's caller a quota.
func limitLinks(f *linktest.Fixture, linksPerHour int) {
	f.Limiter = ratelimit.New(nil, nil, f.Clock.Now, testenv.Logger(f.T))
	f.Caller.Quota = auth.Quota{LinksPerHour: linksPerHour, Account: "account"}
	f.Caller.Address = netip.MustParseAddr("192.0.2.1")
}

func linksLeft(f *linktest.Fixture) int {
	f.T.Helper()
	status, err := f.Quota(f.Ctx, f.Caller)
	require.NoError(f.T, err)
	return status.Remaining
}

func TestQuota(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("each link of a bulk call counts, and a call that does not fit makes none", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 5)
		f.MustCreateAll(linktest.Pages(3)...)
		_, err := f.CreateMany(f.Ctx, f.Caller, linktest.Pages(3), "key")
		linktest.Refused(t, err, "RATE_LIMITED")
		assert.Equal(t, time.Hour, fault.All(err)[0].RetryAfter)
		assert.ErrorContains(t, err, "An admin of this installation can raise it")
		_, err = f.CreateMany(f.Ctx, f.Caller, linktest.Pages(6), "")
		linktest.Refused(t, err, "LIMIT_EXCEEDED inputs")
		assert.Equal(t, 3, f.Total())

		_, err = f.CreateMany(f.Ctx, f.Caller, linktest.Pages(2), "key")
		require.NoError(t, err, "the refused call left its key free")
		assert.Equal(t, 0, linksLeft(f))
		f.Clock.Advance(time.Hour)
		assert.Equal(t, 5, linksLeft(f))
	})

	s.Run("refused inputs cost nothing", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 5)
		twice := link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("quota-twice")}
		results, err := f.CreateMany(f.Ctx, f.Caller, []link.Input{twice, twice, {Settings: link.Settings{URL: "https://listed.example/"}}, {Settings: link.Settings{URL: linktest.Page}}}, "")
		require.NoError(t, err)
		linktest.Refused(t, results[1].Err, "ALIAS_TAKEN alias")
		assert.Equal(t, 3, linksLeft(f))
	})

	s.Run("a replay and a reuse are free, even with nothing left", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 2)
		reusable := link.Input{Settings: link.Settings{URL: linktest.Page + "/reusable"}, ReuseExisting: true}
		inputs := []link.Input{{Settings: link.Settings{URL: linktest.Page}}, reusable, reusable}
		first, err := f.CreateMany(f.Ctx, f.Caller, inputs, "key")
		require.NoError(t, err)
		require.Equal(t, 0, linksLeft(f))

		again, err := f.CreateMany(f.Ctx, f.Caller, inputs, "key")
		require.NoError(t, err)
		assert.Equal(t, first[0].Link.ID, again[0].Link.ID)
		assert.Equal(t, first[1].Link.ID, f.MustCreate(reusable).ID)
	})

	s.Run("simultaneous retries pay once", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 100)
		linktest.Simultaneously(6, func(int) {
			_, err := f.CreateMany(f.Ctx, f.Caller, linktest.Pages(4), "key")
			assert.NoError(t, err)
		})
		assert.Equal(t, 96, linksLeft(f))
	})

	s.Run("simultaneous calls make no more than the quota", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 5)
		linktest.Simultaneously(12, func(i int) {
			_, _ = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, fmt.Sprint(i))
		})
		assert.Equal(t, 5, f.Total())
	})

	s.Run("a call that MongoDB fails is free, but not one that is abandoned", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 5)
		aliased := link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("quota-abandoned")}
		late, cancel := context.WithTimeout(f.Ctx, 0)
		defer cancel()
		_, err := f.Create(late, f.Caller, aliased, "")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 5, linksLeft(f))

		abandoned, hangUp := context.WithCancel(f.Ctx)
		hangUp()
		_, err = f.Create(abandoned, f.Caller, aliased, "")
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, 4, linksLeft(f))
	})

	s.Run("an account has one quota, and an open sign-up shares its address's", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 5)
		f.Caller.Quota.ByAddress = true
		f.MustCreateAll(linktest.Pages(3)...)

		f.Caller.ID, f.Caller.Workspace = "another key", "another"
		assert.Equal(t, 2, linksLeft(f))
		f.Caller.Quota.Account = "neighbour"
		assert.Equal(t, 2, linksLeft(f))
		f.Caller.Quota.ByAddress = false
		assert.Equal(t, 5, linksLeft(f))
		f.Caller.Quota = auth.Quota{LinksPerHour: 5, ByAddress: true}
		assert.Equal(t, 5, linksLeft(f), "anonymous use is counted apart")
	})

	s.Run("only who may create has a quota to ask for", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 0)
		status, err := f.Quota(f.Ctx, f.With(auth.CreateLinks))
		require.NoError(t, err)
		assert.Zero(t, status)
		_, err = f.Quota(f.Ctx, f.With(auth.ReadLinks))
		linktest.Refused(t, err, "FORBIDDEN")
	})

	s.Run("a stranger makes one plain link at a time, up to the address's quota", func(t *testing.T, f *linktest.Fixture) {
		limitLinks(f, 1)
		stranger := f.With(auth.CreateLinks)
		stranger.Anonymous, stranger.Address, stranger.Quota = true, f.Caller.Address, auth.Quota{LinksPerHour: 1, ByAddress: true}
		for _, inputs := range [][]link.Input{
			linktest.Pages(2),
			{{Settings: link.Settings{URL: linktest.Page}, Alias: new("mine")}},
			{{Settings: link.Settings{URL: linktest.Page}, Prefix: new("mine")}},
			{{Settings: link.Settings{URL: linktest.Page, Tags: []string{"tag"}}}},
			{{Settings: link.Settings{URL: linktest.Page, Metadata: link.JSON("{}")}}},
			{{Settings: link.Settings{URL: linktest.Page}, ReuseExisting: true}},
			{{Settings: link.Settings{URL: linktest.Page}, Blanks: link.Null("expiresAt")}},
		} {
			_, err := f.CreateMany(f.Ctx, stranger, inputs, "")
			linktest.Refused(t, err, "FORBIDDEN")
		}
		_, err := f.Create(f.Ctx, stranger, link.Input{Settings: link.Settings{URL: linktest.Page}}, "key")
		linktest.Refused(t, err, "FORBIDDEN")

		made, err := f.Create(f.Ctx, stranger, link.Input{Settings: link.Settings{URL: linktest.Page}}, "")
		require.NoError(t, err)
		_, err = f.Get(f.Ctx, stranger, made.Link.ID)
		linktest.Refused(t, err, "FORBIDDEN")
		_, err = f.Create(f.Ctx, stranger, link.Input{Settings: link.Settings{URL: linktest.Page}}, "")
		linktest.Refused(t, err, "RATE_LIMITED")
	})
}
