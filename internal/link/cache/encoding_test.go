package cache

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv/property"
	"hopline/internal/link"
	"hopline/internal/link/routing"
)

var someTime = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

func TestATargetComesBackFromRedisAsItWent(t *testing.T) {
	t.Parallel()
	// Of these, Code is never set on a link that goes to Redis.
	require.Equal(t, 19, reflect.TypeFor[link.Target]().NumField(), "encode the new field, raise the version and draw it here")
	times := rapid.OneOf(rapid.Just(time.Time{}), rapid.Map(rapid.Int64Range(-1e12, 1e14), func(millis int64) time.Time {
		return time.UnixMilli(millis).UTC()
	}))
	property.Check(t, func(t *rapid.T) {
		target := link.Target{
			ID:        link.ID(rapid.String().Draw(t, "id")),
			Workspace: auth.WorkspaceID(rapid.String().Draw(t, "workspace")),
			URL:       rapid.String().Draw(t, "url"),
			Redirect:  rapid.SampledFrom([]int{0, 301, 302, 307, 308}).Draw(t, "redirect"),
			StartsAt:  times.Draw(t, "starts"),
			ExpiresAt: times.Draw(t, "expires"),
			Capped:    rapid.Bool().Draw(t, "capped"),
			UsedUp:    rapid.Bool().Draw(t, "used up"),
			Disabled:  rapid.Bool().Draw(t, "disabled"),
			Blocked:   rapid.Bool().Draw(t, "blocked"),
			Deleted:   rapid.Bool().Draw(t, "deleted"),
			Revision:  rapid.Int64().Draw(t, "revision"),

			Caution:            rapid.Bool().Draw(t, "caution"),
			Broken:             rapid.Bool().Draw(t, "broken"),
			FallbackURL:        rapid.String().Draw(t, "fallback"),
			FallbackWhenBroken: rapid.Bool().Draw(t, "fallback when broken"),
		}
		if rapid.Bool().Draw(t, "has a block") {
			target.Block = &link.Block{
				Source: link.Source(rapid.String().Draw(t, "source")), Key: rapid.String().Draw(t, "key"),
				Reason: rapid.String().Draw(t, "reason"), Until: times.Draw(t, "until"),
			}
		}
		if rapid.Bool().Draw(t, "has a campaign") {
			target.Extras = &link.Extras{
				PasswordHash: rapid.String().Draw(t, "hash"), Card: link.Card{Title: rapid.String().Draw(t, "card")},
				Routes: routing.Routes{Rules: []routing.Rule{{Until: times.Draw(t, "rule ends"), URL: rapid.String().Draw(t, "rule")}}},
			}
		}
		decoded, ok := decode(string(encode(&target)))
		require.True(t, ok)
		require.Equal(t, target, decoded)
	})
}

func TestAnUnreadableValueIsAbsent(t *testing.T) {
	t.Parallel()
	whole := string(encode(&link.Target{ID: " docs", Workspace: "main", Redirect: 302, ExpiresAt: someTime}))
	unreadable := []string{staleMarker, "\x01" + whole[1:], "\x03\x00\x00\x00\x01\x00"}
	for length := range len(whole) {
		unreadable = append(unreadable, whole[:length])
	}
	for _, value := range unreadable {
		_, ok := decode(value)
		assert.False(t, ok, "%q", value)
	}
}

func TestEverySettingThatAVisitNeedsComesBackFromRedis(t *testing.T) {
	t.Parallel()
	plain := (&link.Link{}).Target()
	samples := []any{
		"x", 1, true, someTime, []routing.Rule{{URL: "x"}}, []routing.Variant{{ID: "x"}},
		routing.DeepLinks{IOS: "x"}, routing.UTM{Source: "x"}, link.Card{Title: "x"},
	}
	for _, f := range link.Fields {
		if f.OwnerOnly {
			continue
		}
		var l link.Link
		field := reflect.ValueOf(f.In(&l.Settings)).Elem()
		i := slices.IndexFunc(samples, func(sample any) bool { return reflect.TypeOf(sample) == field.Type() })
		require.NotEqual(t, -1, i, "add a sample of the type of %s", f.Name)
		field.Set(reflect.ValueOf(samples[i]))

		got, ok := decode(string(encode(new(l.Target()))))
		require.True(t, ok)
		assert.Equal(t, l.Target(), got, f.Name)
		assert.NotEqual(t, plain, got, f.Name)
	}
}
