package visit_test

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestSpend(t *testing.T) {
	s := linktest.NewSite(t)

	spend := func(f *linktest.Fixture, id link.ID, visits int) int {
		var admitted atomic.Int64
		linktest.Simultaneously(visits, func(int) {
			target, ok, err := f.Visit(id)
			assert.NoError(f.T, err)
			assert.True(f.T, ok || target.Status(f.In(0)) != link.Active, "a refusal has a reason")
			if ok {
				admitted.Add(1)
			}
		})
		return int(admitted.Load())
	}

	s.Run("a cap is exact", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, MaxClicks: 10}}).ID
		assert.Equal(t, 4, spend(f, id, 4))
		assert.EqualValues(t, 2, f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "t", MaxClicks: 10}}).Revision)
		assert.Equal(t, 6, spend(f, id, 60))
		assert.Equal(t, link.UsedUp, f.Status(id))
		assert.EqualValues(t, 3, f.MustGet(id).Revision)
		assert.EqualValues(t, link.UsedUp, f.Raw(id)["state"])

		f.MustUpdate(id, link.Edit{Settings: link.Settings{MaxClicks: 3}, ResetSpent: true})
		assert.Equal(t, 3, spend(f, id, 5))
	})

	s.Run("edits among the visits lose no click and admit no more", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, MaxClicks: 20}}).ID
		var admitted int
		linktest.Simultaneously(9, func(i int) {
			if i == 0 {
				admitted = spend(f, id, 40)
				return
			}
			_, err := f.Update(f.Ctx, f.Caller, id, link.Edit{Settings: link.Settings{Title: strconv.Itoa(i)}})
			assert.NoError(t, err)
		})
		assert.Equal(t, 20, admitted)
		assert.Equal(t, 20, f.MustGet(id).Spent)
		assert.Equal(t, link.UsedUp, f.Status(id))
	})

	s.Run("a click that was stored for a visitor who has gone is given back", func(t *testing.T, f *linktest.Fixture) {
		for _, limit := range []int{1, 3} {
			l := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, MaxClicks: limit}})
			visit, leave := context.WithCancel(f.Ctx)
			f.Links = f.Watched(func(command string) {
				if command == "findAndModify" {
					leave()
				}
			})
			_, _, err := f.Spend(visit, l.ID, l.Revision)
			require.ErrorIs(t, err, context.Canceled)
			assert.Equal(t, limit, spend(f, l.ID, 5))
		}
	})

	s.Run("a click whose write reaches MongoDB after the visit has failed is not spent", func(t *testing.T, f *linktest.Fixture) {
		l, proxy := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, MaxClicks: 1}}), testenv.Proxy(t, s.URL)
		var stall sync.Once
		f.Links = f.Open(testenv.Connect(t, proxy.URL, options.Client().SetMonitor(&event.CommandMonitor{
			Started: func(_ context.Context, e *event.CommandStartedEvent) {
				if e.CommandName == "findAndModify" {
					stall.Do(proxy.Freeze)
				}
			},
		})), store.Options{})
		visit, cancel := context.WithTimeout(f.Ctx, time.Second)
		defer cancel()
		_, _, err := f.Spend(visit, l.ID, l.Revision)
		require.Error(t, err)
		stall.Do(func() {}) // On a busy machine, the visit may have failed before its write.
		proxy.Restore()
		assert.Equal(t, 1, spend(f, l.ID, 3))
	})

	s.Run("only an active link spends a click", func(t *testing.T, f *linktest.Fixture) {
		limited := link.Input{Settings: link.Settings{URL: linktest.Page, StartsAt: f.In(time.Hour), ExpiresAt: f.In(2 * time.Hour), MaxClicks: 1}}
		links := f.MustCreateAll(limited, limited)
		assert.Zero(t, spend(f, links[0].ID, 1), "scheduled")
		f.Clock.Advance(time.Hour)
		f.MustUpdate(links[0].ID, link.Edit{Settings: link.Settings{Disabled: true}})
		assert.Zero(t, spend(f, links[0].ID, 1), "disabled")
		f.MustUpdate(links[0].ID, link.Edit{Blanks: link.Zero("disabled")})
		assert.Equal(t, 1, spend(f, links[0].ID, 2))
		f.Clock.Advance(time.Hour)
		assert.Zero(t, spend(f, links[1].ID, 1), "expired")
	})
}
