package service_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/service"
)

func TestIdempotency(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("a replay gets the link as it is now, and never revives it", func(t *testing.T, f *linktest.Fixture) {
		in := link.Input{Settings: link.Settings{URL: linktest.Page, ExpiresAt: f.In(time.Hour)}, Alias: new("replayed")}
		first, err := f.Create(f.Ctx, f.Caller, in, "key")
		require.NoError(t, err)
		edited := f.MustUpdate(first.Link.ID, link.Edit{Settings: link.Settings{Title: "now"}, Alias: link.Set("moved")})
		f.Clock.Advance(2 * time.Hour)
		again, err := f.Create(f.Ctx, f.Caller, in, "key")
		require.NoError(t, err, "though the input's expiry has passed")
		assert.Equal(t, link.Result{Link: edited}, again)

		require.NoError(t, f.Delete(f.Ctx, f.Caller, edited.ID, nil))
		_, err = f.Create(f.Ctx, f.Caller, in, "key")
		linktest.Refused(t, err, "NOT_FOUND idempotencyKey")
		assert.Zero(t, f.Total())
	})

	s.Run("a key is one caller's, for one input, for 24 hours", func(t *testing.T, f *linktest.Fixture) {
		create := func(url string) error {
			_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: url}}, "key")
			return err
		}
		require.NoError(t, create(linktest.Page))
		f.Clock.Advance(24*time.Hour - time.Second)
		linktest.Refused(t, create(linktest.Page+"2"), "IDEMPOTENCY_CONFLICT idempotencyKey")
		require.NoError(t, create(linktest.Page))
		assert.Equal(t, 1, f.Total())
		f.Clock.Advance(time.Second)
		require.NoError(t, create(linktest.Page+"2"))
		f.Caller.ID = "colleague"
		require.NoError(t, create(linktest.Page+"2"))
		assert.Equal(t, 3, f.Total())
	})

	s.Run("a refused call leaves its key free", func(t *testing.T, f *linktest.Fixture) {
		f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("held")})
		_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: "nope:"}}, "key")
		linktest.Refused(t, err, "INVALID_URL url")
		_, err = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("held")}, "key")
		linktest.Refused(t, err, "ALIAS_TAKEN alias")
		_, err = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("free")}, "key")
		assert.NoError(t, err)
	})

	bulk := func(name string) []link.Input {
		shared := link.Input{Settings: link.Settings{URL: linktest.Page + name}, ReuseExisting: true}
		return []link.Input{{Settings: link.Settings{URL: linktest.Page}}, {Settings: link.Settings{URL: linktest.Page}, Alias: new(name + "/a")}, {Settings: link.Settings{URL: "nope:"}}, shared, shared}
	}

	s.Run("simultaneous retries all get the same links", func(t *testing.T, f *linktest.Fixture) {
		all := make([][]link.Result, 20)
		linktest.Simultaneously(len(all), func(i int) {
			var err error
			all[i], err = f.CreateMany(f.Ctx, f.Caller, bulk("race"), "key")
			assert.NoError(t, err)
		})
		for _, results := range all {
			require.Equal(t, all[0], results)
		}
		assert.Equal(t, 3, f.Total())
	})

	s.Run("a retry completes a call that died after any step", func(t *testing.T, f *linktest.Fixture) {
		var left int
		var die context.CancelFunc
		dying := f.Watched(func(string) {
			if left--; left == 0 {
				die()
			}
		})
		for steps := 1; left <= 0; steps++ {
			name := fmt.Sprint("died", steps)
			ctx, cancel := context.WithCancel(f.Ctx)
			left, die = steps, cancel
			_, _ = dying.CreateMany(ctx, f.Caller, bulk(name), name)
			cancel()

			results, err := f.CreateMany(f.Ctx, f.Caller, bulk(name), name)
			require.NoError(t, err)
			for _, i := range []int{0, 1, 3, 4} {
				require.NoError(t, results[i].Err)
			}
			require.Equal(t, 3*steps, f.Total())
		}
		assert.Greater(t, f.Total(), 3*5, "it died at several steps")
	})

	s.Run("a chosen code that another link took is replaced once", func(t *testing.T, f *linktest.Fixture) {
		ctx, die := context.WithCancel(f.Ctx)
		defer die()
		_, err := f.Watched(func(command string) {
			if command == "update" {
				die()
			}
		}).Create(ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, "key")
		require.ErrorIs(t, err, context.Canceled)
		var chosen service.IdempotencyRecord
		require.NoError(t, f.Idempotency.FindOne(f.Ctx, bson.M{"_id": service.RecordID(f.Caller, "key")}).Decode(&chosen))
		stranger := s.Server(t).MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new(chosen.Slots[0].Key.Code())})

		got := make([]link.Result, 8)
		linktest.Simultaneously(len(got), func(i int) {
			var err error
			got[i], err = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, "key")
			assert.NoError(t, err)
		})
		for _, result := range got {
			require.Equal(t, got[0], result)
		}
		assert.NotEqual(t, stranger.ID, got[0].Link.ID)
		assert.Equal(t, 1, f.Total())
	})
}
