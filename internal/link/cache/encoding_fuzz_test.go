package cache

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/link"
)

func FuzzACachedLinkIsAbsentOrSurvivesBeingCachedAgain(f *testing.F) {
	at := time.UnixMilli(1_700_000_000_000)
	f.Add(encode(&link.Target{ID: " sale", Workspace: "shop", URL: "https://example.com/", Redirect: 302}))
	f.Add(encode(&link.Target{
		ID: " a", StartsAt: at, ExpiresAt: at, FallbackURL: "https://example.com/b", Block: &link.Block{Reason: "Phishing", Until: at},
		Extras: &link.Extras{PasswordHash: "hash", Card: link.Card{Title: "Sale"}},
	}))
	f.Fuzz(func(t *testing.T, value []byte) {
		if target, ok := decode(string(value)); ok {
			again, ok := decode(string(encode(&target)))
			require.True(t, ok)
			require.Equal(t, encode(&target), encode(&again))
		}
	})
}
