package blocklist_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

// feedServer answers with the bytes it was last given, so that a reply can be cut anywhere.
type feedServer struct {
	url      string
	reply    atomic.Value
	requests atomic.Int32
}

func newFeed(t *testing.T, body string) *feedServer {
	t.Helper()
	feed := &feedServer{}
	feed.reply.Store(whole(body))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		feed.requests.Add(1)
		if conn, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
			defer conn.Close()
			_, _ = io.WriteString(conn, fmt.Sprint(feed.reply.Load()))
		}
	}))
	t.Cleanup(server.Close)
	feed.url = server.URL + "/secret/list?key=secret"
	return feed
}

const okHeader = "HTTP/1.1 200 OK\r\nConnection: close\r\n"

func whole(body string) string {
	return fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", okHeader, len(body), body)
}

func TestABadDownloadKeepsTheLastGoodList(t *testing.T) {
	t.Parallel()
	f, feed := newFixture(t), newFeed(t, "bad.example")
	f.load(feed.url)
	f.settle()
	loadedAt := f.clock.Now()
	archive, packed := zipped(t, "other.example\n"), gzipped(t, numberedHosts(0, 3000))

	for name, reply := range map[string]string{
		"no reply":       "",
		"refused":        "HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\nother.example\n",
		"empty":          whole(""),
		"comments only":  whole("# Nothing today\n"),
		"web page":       whole("<!doctype html>\nother.example\n"),
		"mostly prose":   whole("Your key has expired.\nPlease see\nother.example\n"),
		"binary":         whole("other.example\n\x00\x01"),
		"short":          okHeader + "Content-Length: 99\r\n\r\nother.example\n",
		"no last chunk":  okHeader + "Transfer-Encoding: chunked\r\n\r\ne\r\nother.example\n\r\n",
		"half a line":    okHeader + "\r\nother.example\nnext.exa",
		"half a zip":     whole(archive[:len(archive)/2]),
		"most of a gzip": whole(packed[:len(packed)-20]),
	} {
		f.clock.Advance(time.Hour)
		feed.reply.Store(reply)
		err := f.loader(feed.url).Load(t.Context())
		require.ErrorContains(t, err, "load the block list 127.0.0.1", name)
		status := f.sources()[0]
		assert.NotEmpty(t, status.Error, name)
		assert.WithinDuration(t, loadedAt, status.CheckedAt, 0, name)
		assert.NotContains(t, fmt.Sprint(err, status, f.log.String()), "secret", name)
		assert.Equal(t, []string{"bad.example"}, f.entries(), name)
		assert.True(t, listed(f.server(), "bad.example"), name)
		assert.Empty(t, f.settle(), name)
	}

	feed.reply.Store(okHeader + "\r\nother.example\n")
	f.load(feed.url)
	assert.Empty(t, f.sources()[0].Error)
	assert.Equal(t, []string{"other.example"}, f.entries())
}

func TestURLhausIsFetchedAtMostEveryFiveMinutes(t *testing.T) {
	t.Parallel()
	f, feed := newFixture(t), newFeed(t, zipped(t, urlhausCSV))
	f.load(feed.url)
	assert.NotEmpty(t, f.lists.Check(to(t, "https://files.example/x.exe")))

	f.clock.Advance(5*time.Minute - time.Second)
	f.load(feed.url)
	assert.EqualValues(t, 1, feed.requests.Load())
	f.clock.Advance(time.Second)
	f.load(feed.url)
	assert.EqualValues(t, 2, feed.requests.Load())
}

func TestAnUnusableSettingIsNamed(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for location, want := range map[string]string{
		filepath.Join(folder, "absent.txt"): "absent.txt: no such file",
		folder:                              folder + ": is a directory",
		"ftp://feed.example/secret":         "URL is not valid",
		"https://feed.example:secret/":      "URL is not valid",
	} {
		_, err := blocklist.NewLoader(nil, []string{location}, nil, "")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestAMissingFileKeepsItsEntriesWhileOthersLoad(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	lost, edited := save(t, "lost.txt", "one.example"), save(t, "edited.txt", "two.example")
	loader := f.loader(lost, edited)
	require.NoError(t, loader.Load(t.Context()))
	require.NoError(t, os.Remove(lost))
	rewrite(t, edited, "three.example")

	require.ErrorContains(t, loader.Load(t.Context()), "lost.txt")
	assert.ElementsMatch(t, []string{"one.example", "three.example"}, f.entries())
}

func TestOnlyTheDifferenceIsQueued(t *testing.T) {
	t.Parallel()
	// The names are long, so that the list takes more than one chunk.
	site := strings.Repeat("long-name.", 20) + "example"
	host := func(i int) string { return fmt.Sprintf("host-%d.%s", i, site) }
	hosts := func(from, until int) string {
		return strings.ReplaceAll(numberedHosts(from, until), "bad.example", site)
	}
	chunks := func(f *fixture) int64 {
		count, err := f.db.Collection("listChunks").CountDocuments(t.Context(), bson.M{})
		require.NoError(t, err)
		return count
	}
	f, path := newFixture(t), save(t, "list.txt", hosts(0, 5000))
	f.load(path)
	assert.Len(t, f.settle(), 5000)
	assert.Len(t, f.entries(), 1000, "a sample is bounded")
	assert.EqualValues(t, 2, chunks(f))

	rewrite(t, path, "# Checked\n"+hosts(1, 5001))
	f.load(path)
	assert.ElementsMatch(t, []destination.ListChange{{Host: host(0), Subdomains: true}, {Host: host(5000), Subdomains: true}}, f.settle())
	// The loader's process keeps what it parsed, and any other reads the chunks.
	for _, lists := range []*blocklist.Lists{f.lists, f.server()} {
		for i := range 5100 {
			require.Equal(t, 1 <= i && i <= 5000, listed(lists, host(i)), i)
		}
	}

	rewrite(t, path, hosts(1, 5002))
	f.load(path)
	assert.Equal(t, []destination.ListChange{{Host: host(5001), Subdomains: true}}, f.settle())
	assert.True(t, listed(f.lists, host(5001)))

	rewrite(t, path, "")
	f.load(path)
	assert.Len(t, f.settle(), 5001)
	assert.False(t, listed(f.lists, host(1)))
	assert.Zero(t, chunks(f))
}

func TestAChangeWaitsUntilItIsAppliedWithListsThatHaveIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	other := f.server()
	f.load(save(t, "list.txt", "bad.example"))

	err := other.Settle(t.Context(), func(context.Context, []destination.ListChange) error {
		assert.True(t, listed(other, "bad.example"))
		return assert.AnError
	})
	require.ErrorIs(t, err, assert.AnError)
	assert.Len(t, f.settle(), 1)
	assert.Empty(t, f.settle())
}

func TestAWorkerWithoutTheSettingUnblocksNothing(t *testing.T) {
	t.Parallel()
	f, replacement := newFixture(t), save(t, "new.txt", "new.example")
	f.load(save(t, "old.txt", "old.example"))
	f.load(replacement)
	f.settle()
	assert.True(t, listed(f.lists, "old.example"))

	f.clock.Advance(8 * 24 * time.Hour)
	f.load()
	require.Error(t, f.loader(save(t, "broken.txt", "<html>")).Load(t.Context()))
	assert.True(t, listed(f.lists, "old.example"))

	f.load(replacement)
	assert.False(t, listed(f.lists, "old.example"))
	assert.True(t, listed(f.lists, "new.example"))
	assert.Equal(t, []destination.ListChange{{Host: "old.example", Subdomains: true}}, f.settle())
}

func TestAnAdminRemovesASourceAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.load(save(t, "list.txt", "bad.example"))
	f.settle()
	id := f.sources()[0].ID

	require.NoError(t, f.admin.RemoveSource(t.Context(), root, id))
	assert.Len(t, f.settle(), 1)
	assert.False(t, listed(f.lists, "bad.example"))
	for _, unknown := range []string{id, "", blocklist.AdminSource} {
		assert.Equal(t, fault.NotFound, fault.CodeOf(f.admin.RemoveSource(t.Context(), root, unknown)))
	}
}
