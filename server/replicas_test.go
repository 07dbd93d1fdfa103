package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

// These two tests have the machine to themselves: an answer that takes too long is a refusal,
// and so many requests at once are slow under the race detector.

func TestSimultaneousCreatesOfOneAliasGiveOneLink(t *testing.T) {
	in := migrated(t)
	servers := []*server{in.server(noWorker), in.server(noWorker)}

	var winner string
	outcomes := atOnce(50, func(i int) string {
		got := servers[i%2].create(vars{"url": fmt.Sprint("https://example.com/", i), "alias": "sale"})
		if got.Link != nil {
			winner = got.Link.URL
		}
		return got.problems()
	})

	assert.Equal(t, map[string]int{"": 1, "ALIAS_TAKEN input.alias": 49}, outcomes)
	for _, s := range servers {
		assert.Equal(t, winner, s.location("sale"))
		assert.Equal(t, 1, s.linkCount())
	}
}

func TestACapIsExactAcrossServers(t *testing.T) {
	in := migrated(t)
	servers := []*server{in.server(), in.server()}
	capped := servers[0].mustCreate(vars{"url": "https://example.com/", "maxClicks": 10})

	statuses := atOnce(200, func(i int) int { return servers[i%2].get("/" + capped.Code).status })

	assert.Equal(t, map[int]int{http.StatusFound: 10, http.StatusGone: 190}, statuses)
	assert.Equal(t, 10, servers[1].awaitVisits(capped.Code, 10).Clicks)
}

func TestAChangeReachesAnotherServer(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	first, second := in.server(noWorker), in.server(noWorker)
	assert.Equal(t, http.StatusNotFound, second.get("/sale").status)

	created := first.mustCreate(vars{"url": "https://example.com/old", "alias": "sale"})
	second.awaitStatus("/sale", http.StatusFound)

	require.Empty(t, first.update(created.ID, vars{"url": "https://example.com/new", "alias": "offer"}).UserErrors)
	assert.Equal(t, "https://example.com/new", first.location("sale"), "a server sees its own edit at once")
	testenv.Eventually(t, "the edit arrives", func() bool { return second.location("sale") == "https://example.com/new" })
	assert.Equal(t, "https://example.com/new", second.location("offer"))

	ask[any](first.client, `mutation($id: ID!) { it: deleteLink(id: $id) { deletedId } }`, vars{"id": created.ID})
	second.awaitStatus("/sale", http.StatusGone)
	second.awaitStatus("/offer", http.StatusGone)
	assert.Equal(t, "ALIAS_TAKEN input.alias", second.create(vars{"url": "https://example.com/", "alias": "sale"}).problems())
}

func TestAWorkerApartRunsTheFourJobs(t *testing.T) {
	t.Parallel()
	list := filepath.Join(t.TempDir(), "hosts.txt")
	require.NoError(t, os.WriteFile(list, []byte("bad.example\n"), 0o600))
	flags := []string{noWorker, "--blocklists", list, "--recheck-interval=1s", "--expiry-sweep-interval=1s", "--expiry-grace=1h"}
	in := migrated(t)
	clock := testenv.NewClock(time.Now())
	in.now = clock.Now
	s := in.server(flags...)

	clicked := s.mustCreate(vars{"url": "https://example.com/"})
	expiring := s.mustCreate(vars{"url": "https://example.com/", "expiresAt": clock.Now().Add(time.Minute)})
	turning := s.mustCreate(vars{"url": "https://www.turned.example/"})
	s.location(clicked.Code)
	s.location(turning.Code)

	in.worker(flags...).awaitStatus("/readyz", http.StatusOK)

	assert.Equal(t, 1, s.awaitVisits(clicked.Code, 1).Clicks)

	redis := in.redis.Client()
	testenv.Eventually(t, "the key pool is full", func() bool { return redis.SCard(t.Context(), "hopline:pool").Val() == 100 })
	pool := redis.SMembers(t.Context(), "hopline:pool").Val()
	testenv.Eventually(t, "a code comes from the pool", func() bool {
		return slices.Contains(pool, s.mustCreate(vars{"url": "https://example.com/"}).Code)
	})
	// This makes links until one is refused, so it comes after the pool has been seen full.
	s.awaitListed("https://bad.example/")

	clock.Advance(2 * time.Hour)
	testenv.Eventually(t, "the expired link is deleted", func() bool {
		return ask[*shortLink](s.client, `query($id: ID) { it: link(id: $id) { id } }`, vars{"id": expiring.ID}) == nil
	})
	assert.Equal(t, http.StatusGone, s.get("/"+expiring.Code).status)

	require.NoError(t, os.WriteFile(list, []byte("bad.example\r\n0.0.0.0 turned.example\r\n"), 0o600))
	s.awaitStatus("/"+turning.Code, http.StatusForbidden)
	s.awaitListed("https://turned.example/")
	assert.Equal(t, "URL_BLOCKED input.url", s.update(clicked.ID, vars{"url": "https://turned.example/"}).problems())
}
