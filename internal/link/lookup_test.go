package link_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func TestAPathIsJudgedOnlyForALinkThatForwards(t *testing.T) {
	t.Parallel()
	forwarding := &link.Target{Extras: &link.Extras{Routes: routing.Routes{ForwardPath: true}}}
	for path, taken := range map[string]bool{"/docs/a%20b": true, "/docs/../x": false, "/docs//example.com": false} {
		candidates := link.Candidates("", path)
		require.NotEmpty(t, candidates, path)
		for _, candidate := range candidates {
			assert.Equal(t, taken, candidate.Takes(forwarding), path)
			assert.False(t, candidate.Takes(&link.Target{}), path)
		}
	}
}
