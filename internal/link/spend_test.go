package link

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

	"hopline/internal/dev/testenv"
)

func TestSpend(t *testing.T) {
	s := newSite(t)

	spend := func(f *fixture, id ID, visits int) int {
		var admitted atomic.Int64
		simultaneously(visits, func(int) {
			target, ok, err := f.spend(id)
			assert.NoError(f.t, err)
			assert.True(f.t, ok || target.Status(f.in(0)) != Active, "a refusal has a reason")
			if ok {
				admitted.Add(1)
			}
		})
		return int(admitted.Load())
	}

	s.run("a cap is exact", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page, MaxClicks: 10}}).ID
		assert.Equal(t, 4, spend(f, id, 4))
		assert.EqualValues(t, 2, f.update(id, Edit{Settings: Settings{Title: "t", MaxClicks: 10}}).Revision)
		assert.Equal(t, 6, spend(f, id, 60))
		assert.Equal(t, UsedUp, f.status(id))
		assert.EqualValues(t, 3, f.get(id).Revision)
		assert.EqualValues(t, UsedUp, f.raw(id)["state"])

		f.update(id, Edit{Settings: Settings{MaxClicks: 3}, ResetSpent: true})
		assert.Equal(t, 3, spend(f, id, 5))
	})

	s.run("edits among the visits lose no click and admit no more", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page, MaxClicks: 20}}).ID
		var admitted int
		simultaneously(9, func(i int) {
			if i == 0 {
				admitted = spend(f, id, 40)
				return
			}
			_, err := f.Update(f.ctx, f.caller, id, Edit{Settings: Settings{Title: strconv.Itoa(i)}})
			assert.NoError(t, err)
		})
		assert.Equal(t, 20, admitted)
		assert.Equal(t, 20, f.get(id).Spent)
		assert.Equal(t, UsedUp, f.status(id))
	})

	s.run("a click that was stored for a visitor who has gone is given back", func(t *testing.T, f *fixture) {
		for _, limit := range []int{1, 3} {
			l := f.create(Input{Settings: Settings{URL: page, MaxClicks: limit}})
			visit, leave := context.WithCancel(f.ctx)
			f.Links = f.watched(func(command string) {
				if command == "findAndModify" {
					leave()
				}
			})
			_, _, err := f.Spend(visit, l.ID, l.Revision)
			require.ErrorIs(t, err, context.Canceled)
			assert.Equal(t, limit, spend(f, l.ID, 5))
		}
	})

	s.run("a click whose write reaches MongoDB after the visit has failed is not spent", func(t *testing.T, f *fixture) {
		l, proxy := f.create(Input{Settings: Settings{URL: page, MaxClicks: 1}}), testenv.Proxy(t, s.url)
		var stall sync.Once
		f.Links = f.open(testenv.Connect(t, proxy.URL, options.Client().SetMonitor(&event.CommandMonitor{
			Started: func(_ context.Context, e *event.CommandStartedEvent) {
				if e.CommandName == "findAndModify" {
					stall.Do(proxy.Freeze)
				}
			},
		})), Options{})
		visit, cancel := context.WithTimeout(f.ctx, time.Second)
		defer cancel()
		_, _, err := f.Spend(visit, l.ID, l.Revision)
		require.Error(t, err)
		stall.Do(func() {}) // On a busy machine, the visit may have failed before its write.
		proxy.Restore()
		assert.Equal(t, 1, spend(f, l.ID, 3))
	})

	s.run("only an active link spends a click", func(t *testing.T, f *fixture) {
		limited := Input{Settings: Settings{URL: page, StartsAt: f.in(time.Hour), ExpiresAt: f.in(2 * time.Hour), MaxClicks: 1}}
		links := f.createAll(limited, limited)
		assert.Zero(t, spend(f, links[0].ID, 1), "scheduled")
		f.clock.Advance(time.Hour)
		f.update(links[0].ID, Edit{Settings: Settings{Disabled: true}})
		assert.Zero(t, spend(f, links[0].ID, 1), "disabled")
		f.update(links[0].ID, Edit{Blanks: Zero("disabled")})
		assert.Equal(t, 1, spend(f, links[0].ID, 2))
		f.clock.Advance(time.Hour)
		assert.Zero(t, spend(f, links[1].ID, 1), "expired")
	})
}
