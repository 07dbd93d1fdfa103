package link

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

func TestIdempotency(t *testing.T) {
	s := newSite(t)

	s.run("a replay gets the link as it is now, and never revives it", func(t *testing.T, f *fixture) {
		in := Input{Settings: Settings{URL: page, ExpiresAt: f.in(time.Hour)}, Alias: new("replayed")}
		first, err := f.Create(f.ctx, f.caller, in, "key")
		require.NoError(t, err)
		edited := f.update(first.Link.ID, Edit{Settings: Settings{Title: "now"}, Alias: Set("moved")})
		f.clock.Advance(2 * time.Hour)
		again, err := f.Create(f.ctx, f.caller, in, "key")
		require.NoError(t, err, "though the input's expiry has passed")
		assert.Equal(t, Result{Link: edited}, again)

		require.NoError(t, f.Delete(f.ctx, f.caller, edited.ID))
		_, err = f.Create(f.ctx, f.caller, in, "key")
		refused(t, err, "NOT_FOUND idempotencyKey")
		assert.Zero(t, f.count())
	})

	s.run("a key is one caller's, for one input, for 24 hours", func(t *testing.T, f *fixture) {
		create := func(url string) error {
			_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: url}}, "key")
			return err
		}
		require.NoError(t, create(page))
		f.clock.Advance(24*time.Hour - time.Second)
		refused(t, create(page+"2"), "IDEMPOTENCY_CONFLICT idempotencyKey")
		require.NoError(t, create(page))
		assert.Equal(t, 1, f.count())
		f.clock.Advance(time.Second)
		require.NoError(t, create(page+"2"))
		f.caller.ID = "colleague"
		require.NoError(t, create(page+"2"))
		assert.Equal(t, 3, f.count())
	})

	s.run("a refused call leaves its key free", func(t *testing.T, f *fixture) {
		f.create(Input{Settings: Settings{URL: page}, Alias: new("held")})
		_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: "nope:"}}, "key")
		refused(t, err, "INVALID_URL url")
		_, err = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}, Alias: new("held")}, "key")
		refused(t, err, "ALIAS_TAKEN alias")
		_, err = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}, Alias: new("free")}, "key")
		assert.NoError(t, err)
	})

	bulk := func(name string) []Input {
		shared := Input{Settings: Settings{URL: page + name}, ReuseExisting: true}
		return []Input{{Settings: Settings{URL: page}}, {Settings: Settings{URL: page}, Alias: new(name + "/a")}, {Settings: Settings{URL: "nope:"}}, shared, shared}
	}

	s.run("simultaneous retries all get the same links", func(t *testing.T, f *fixture) {
		all := make([][]Result, 20)
		simultaneously(len(all), func(i int) {
			var err error
			all[i], err = f.CreateMany(f.ctx, f.caller, bulk("race"), "key")
			assert.NoError(t, err)
		})
		for _, results := range all {
			require.Equal(t, all[0], results)
		}
		assert.Equal(t, 3, f.count())
	})

	s.run("a retry completes a call that died after any step", func(t *testing.T, f *fixture) {
		var left int
		var die context.CancelFunc
		dying := f.watched(func(string) {
			if left--; left == 0 {
				die()
			}
		})
		for steps := 1; left <= 0; steps++ {
			name := fmt.Sprint("died", steps)
			ctx, cancel := context.WithCancel(f.ctx)
			left, die = steps, cancel
			_, _ = dying.CreateMany(ctx, f.caller, bulk(name), name)
			cancel()

			results, err := f.CreateMany(f.ctx, f.caller, bulk(name), name)
			require.NoError(t, err)
			for _, i := range []int{0, 1, 3, 4} {
				require.NoError(t, results[i].Err)
			}
			require.Equal(t, 3*steps, f.count())
		}
		assert.Greater(t, f.count(), 3*5, "it died at several steps")
	})

	s.run("a planned code that a stranger took is replaced once", func(t *testing.T, f *fixture) {
		ctx, die := context.WithCancel(f.ctx)
		defer die()
		_, err := f.watched(func(command string) {
			if command == "update" {
				die()
			}
		}).Create(ctx, f.caller, Input{Settings: Settings{URL: page}}, "key")
		require.ErrorIs(t, err, context.Canceled)
		var planned plan
		require.NoError(t, f.plans.FindOne(f.ctx, bson.M{"_id": newPlan(f.caller, "key", nil, secrets{}, f.in(0)).ID}).Decode(&planned))
		stranger := s.server(t).create(Input{Settings: Settings{URL: page}, Alias: new(planned.Slots[0].Key.Code())})

		got := make([]Result, 8)
		simultaneously(len(got), func(i int) {
			var err error
			got[i], err = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}}, "key")
			assert.NoError(t, err)
		})
		for _, result := range got {
			require.Equal(t, got[0], result)
		}
		assert.NotEqual(t, stranger.ID, got[0].Link.ID)
		assert.Equal(t, 1, f.count())
	})
}
