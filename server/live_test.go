package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stream is a subscription over server-sent events.
type stream struct {
	t     *testing.T
	lines *bufio.Scanner
}

// watchClicks returns once the subscription has begun.
func (c *client) watchClicks() stream {
	c.t.Helper()
	body, err := json.Marshal(vars{"query": `subscription { clicks { node { code } } }`})
	require.NoError(c.t, err)
	// The deadline only keeps a failing test from hanging.
	ctx, cancel := context.WithTimeout(c.t.Context(), 2*time.Minute)
	c.t.Cleanup(cancel)
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+"/graphql", bytes.NewReader(body))
	require.NoError(c.t, err)
	r.Header = http.Header{"Authorization": {"Bearer " + c.key}, "Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	response, err := c.transport.RoundTrip(r)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(c.t, http.StatusOK, response.StatusCode)
	return stream{c.t, bufio.NewScanner(response.Body)}
}

// next returns the next result, or "" once the server has ended the stream in good order.
func (s stream) next() string {
	s.t.Helper()
	for s.lines.Scan() {
		if data, _ := strings.CutPrefix(s.lines.Text(), "data:"); strings.HasPrefix(strings.TrimSpace(data), "{") {
			return strings.TrimSpace(data)
		}
	}
	require.NoError(s.t, s.lines.Err())
	return ""
}

func TestASubscriptionCrossesServersAndEndsWithItsKeyOrItsServer(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	visited, watched := in.server(), in.server(noWorker)
	visited.mustCreate(vars{"url": "https://example.com/", "alias": "sale"})
	key := watched.newKey("READ_STATS")
	revoked, lasting := key.watchClicks(), watched.watchClicks()

	visited.location("sale")
	for _, s := range []stream{revoked, lasting} {
		assert.JSONEq(t, `{"data": {"clicks": {"node": {"code": "sale"}}}}`, s.next())
	}

	visited.must(`revokeApiKey(id: "` + key.ID + `")`)
	assert.Contains(t, revoked.next(), "UNAUTHENTICATED")
	assert.Empty(t, revoked.next())

	require.NoError(t, watched.stop())
	assert.Contains(t, lasting.next(), "UNAVAILABLE")
	assert.Empty(t, lasting.next())
}
