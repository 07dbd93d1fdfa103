package destination_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/link/destination"
)

// A block on a host holds only if a list and a link spell the host alike.
func FuzzAHostIsSpelledAsInADestination(f *testing.F) {
	for _, seed := range []string{"Example.COM.", "bücher.example", "xn--bcher-kva.example", "0x7f.1", "[2001:DB8::1]", "::ffff:192.0.2.1", "ex%61mple。com", "faß.example"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		host, err := destination.Host(raw)
		if err != nil {
			require.ErrorContains(t, err, "the host ")
			return
		}
		again, err := destination.Host(host)
		require.NoError(t, err)
		require.Equal(t, host, again)
		require.Equal(t, host, accept(t, "https://"+destination.Bracket(host)+"/").Host)
	})
}
