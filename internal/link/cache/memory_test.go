package cache

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

// echo has a link for every key.
type echo struct{ Source }

func (echo) Targets(_ context.Context, keys []link.ID) (map[link.ID]link.Target, error) {
	targets := map[link.ID]link.Target{}
	for _, key := range keys {
		targets[key] = link.Target{ID: key}
	}
	return targets, nil
}

func TestEachDomainHasItsOwnCodes(t *testing.T) {
	t.Parallel()
	cache := New(echo{}, nil, 0, testenv.Logger(t))
	for _, host := range []string{"", "a.example", "b.example"} {
		entry, err := cache.Get(t.Context(), host, "sale", someTime)
		require.NoError(t, err)
		assert.Equal(t, link.Key(host, "sale"), entry.ID)
	}
	_, found := cache.Peek("", "a.example sale", someTime)
	require.False(t, found)
	_, _, err := cache.Find(t.Context(), link.Candidates("", "/a.example%20sale"), someTime)
	require.ErrorIs(t, err, ErrNotFound)

	cache.Evict(t.Context(), []link.ID{link.Key("a.example", "sale")})
	for host, want := range map[string]bool{"": true, "a.example": false, "b.example": true} {
		_, kept := cache.Peek(host, "sale", someTime)
		assert.Equal(t, want, kept, host)
	}
}
