package blocklist_test

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/destination"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

func TestAnEntryCoversItsSubdomainsOnly(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.load(save(t, "a.txt", "bad.example\n192.0.2.1\nbücher.example"), " ", save(t, "b.txt", "bad.example\nx.bad.example"))
	both := []destination.Listing{{Entry: "bad.example", Source: "a.txt"}, {Entry: "bad.example", Source: "b.txt"}}
	address := []destination.Listing{{Entry: "192.0.2.1", Source: "a.txt"}}
	for url, want := range map[string][]destination.Listing{
		"https://bad.example":           both,
		"http://A.b.BAD.example.:81/x":  both,
		"https://%62ad。example":         both,
		"https://www.x.bad.example":     {both[0], {Entry: "x.bad.example", Source: "b.txt"}},
		"https://BÜCHER.example":        {{Entry: "xn--bcher-kva.example", Source: "a.txt"}},
		"http://[::ffff:c000:201]":      address,
		"http://0xc0000201":             address,
		"https://notbad.example":        nil,
		"https://bad.example.example":   nil,
		"https://a.example/bad.example": nil,
	} {
		assert.Equal(t, want, f.lists.Check(to(t, url)), url)
		assert.Equal(t, want != nil, listed(f.lists, to(t, url).Host), url)
	}
}

func TestAnExactURLDoesNotBlockItsHost(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.load(save(t, "urls.txt", "https://docs.example/d/é?id=1;\nhttp://root.example\nhttp://[2001:db8::1]:8080/a#b"))
	for url, want := range map[string]bool{
		"https://docs.example/d/é?id=1;":                true,
		"http://DOCS.example./x/../%64/%c3%a9?id=1;#up": true,
		"https://root.example/":                         true,
		"http://[2001:DB8:0::1]:8080/a":                 true,
		"http://[2001:db8::1]/a":                        false,
		"https://docs.example/d/é?id=2;":                false,
		"https://docs.example/":                         false,
		"https://root.example/page":                     false,
	} {
		assert.Equal(t, want, f.lists.Check(to(t, url)) != nil, url)
	}
	assert.False(t, listed(f.lists, "root.example"))
	assert.ElementsMatch(t, []destination.ListChange{{Host: "docs.example"}, {Host: "root.example"}, {Host: "2001:db8::1"}}, f.settle())
}

func TestAServerFollowsTheWorkerAndTheAdmin(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path := save(t, "list.txt", "kept.example\nlost.example")
	f.load(path)
	server := f.server()
	before := server.Version()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { server.Run(ctx, new(wake.Stream)) })

	rewrite(t, path, "kept.example\ngained.example")
	f.load(path)
	f.add(blocklist.Block, "own.example")
	testenv.Eventually(t, "the server has both changes", func() bool {
		require.True(t, listed(server, "kept.example"))
		return listed(server, "gained.example") && listed(server, "own.example")
	})
	assert.False(t, listed(server, "lost.example"))
	assert.Equal(t, f.lists.Version(), server.Version())
	assert.NotEqual(t, before, server.Version())
}

func TestListsKeepBlockingWhileMongoDBIsDown(t *testing.T) {
	t.Parallel()
	proxy := testenv.Proxy(t, testenv.MongoURL(t))
	db, err := mongodb.Connect(proxy.URL)
	require.NoError(t, err)
	f := newFixture(t)
	f.lists = blocklist.New(db, testenv.Logger(t), f.clock.Now)
	f.load(save(t, "list.txt", "bad.example"))

	proxy.Cut()
	require.Error(t, f.lists.Sync(t.Context()))
	assert.True(t, listed(f.lists, "bad.example"))
	proxy.Restore()
	require.NoError(t, db.Client().Disconnect(t.Context()))
}

func numberedHosts(from, until int) string {
	var text strings.Builder
	for i := from; i < until; i++ {
		fmt.Fprintf(&text, "host-%d.bad.example\n", i)
	}
	return text.String()
}

func BenchmarkMatchAmongAMillion(b *testing.B) {
	f := newFixture(b)
	f.load(save(b, "list.txt", numberedHosts(0, 1_000_000)))
	hosts := make([]string, 1<<16)
	for i := range hosts {
		hosts[i] = "www.site-" + strconv.Itoa(i) + ".example"
	}
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	server := f.server()
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(f)

	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		listed(server, hosts[i%len(hosts)])
	}
	b.ReportMetric((float64(after.HeapAlloc)-float64(before.HeapAlloc))/1e6, "MB-held")
}
