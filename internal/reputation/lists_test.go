package reputation_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"hopline/internal/reputation"
)

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func load(t *testing.T, paths ...string) (*reputation.Lists, *bytes.Buffer) {
	t.Helper()
	var log bytes.Buffer
	lists, err := reputation.NewLists(paths, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	return lists, &log
}

func reload(t *testing.T, lists *reputation.Lists) bool {
	t.Helper()
	changed, err := lists.Reload()
	require.NoError(t, err)
	return changed
}

func TestAnEntryCoversItsSubdomainsOnly(t *testing.T) {
	t.Parallel()
	lists, _ := load(t, save(t, "a.txt", "bad.example\n192.0.2.1"), " ", save(t, "b.txt", "bad.example\nx.bad.example"))
	for host, want := range map[string]reputation.Listing{
		"bad.example":         {Host: "bad.example", Source: "a.txt"},
		"a.b.bad.example":     {Host: "bad.example", Source: "a.txt"},
		"www.x.bad.example":   {Host: "x.bad.example", Source: "b.txt"},
		"::ffff:c000:201":     {Host: "192.0.2.1", Source: "a.txt"},
		"notbad.example":      {},
		"bad.example.example": {},
		"example":             {},
		"":                    {},
	} {
		got, listed := lists.Match(host)
		assert.Equal(t, want, got, host)
		assert.Equal(t, want.Host != "", listed, host)
	}
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	const text = `# A list
! Another kind of comment
127.0.0.1 localhost localhost.localdomain
::1 ip6-localhost ip6-loopback
fe80::1%lo0 localhost
0.0.0.0 0.0.0.0

0.0.0.0	one.example two.example#since May
  THREE.Example.  ; phishing
*.four.example
"Bücher.example",
.zip
2001:DB8::1
`
	saved := map[string]string{
		"LF": text, "BOM": "\ufeff" + text, "twice over": text + "\ufeff" + text,
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
	}
	for orderName, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		for markName, mark := range map[string]unicode.BOMPolicy{"-marked": unicode.UseBOM, "-unmarked": unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
			require.NoError(t, err)
			saved[orderName+markName] = encoded
		}
	}
	want := []string{"2001:db8::1", "four.example", "one.example", "three.example", "two.example", "xn--bcher-kva.example", "zip"}
	clean, _ := load(t, save(t, "clean.txt", strings.Join(want, "\n*.")))
	for name, content := range saved {
		lists, log := load(t, save(t, "hosts", content))
		assert.Equal(t, want, slices.Sorted(lists.Hosts()), name)
		assert.Equal(t, clean.Version(), lists.Version(), name)
		assert.Empty(t, log.String(), name)
	}
}

func TestALineThatIsNoHostIsSkippedWithAWarning(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"https://docs.example/d/1?key=secret", "docs.example/d/1", "docs.example:8080", "docs.example##.banner",
		"a@docs.example", "Domain", "see docs.example", "192.0.2.0/24", "1.5", "*", "*docs.example", "caf\xe9.example",
	} {
		path := save(t, "list.txt", "bad.example\r\n\r\n"+line)
		lists, log := load(t, path)
		assert.Equal(t, []string{"bad.example"}, slices.Collect(lists.Hosts()), line)
		assert.Contains(t, log.String(), "file="+path+" line=3", line)
		assert.NotContains(t, log.String(), "secret")
	}
}

func TestAFileOfTheWrongKindDoesNotFloodTheLog(t *testing.T) {
	t.Parallel()
	_, log := load(t, save(t, "urls.txt", strings.Repeat("https://docs.example/a\n", 1000)))
	assert.Equal(t, 21, strings.Count(log.String(), "\n"))
	assert.Contains(t, log.String(), "lines=980")
}

func TestAnUnusableListIsNamed(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for path, want := range map[string]string{
		filepath.Join(folder, "absent.txt"): "absent.txt: no such file",
		folder:                              folder + ": is a directory",
		save(t, "list.gz", "\x1f\x8b\x08\x00\x00"):      "list.gz: it is not plain text",
		"https://feed.example/secret/hosts?key=secret2": "https://feed.example is a URL",
	} {
		_, err := reputation.NewLists([]string{path}, slog.New(slog.DiscardHandler))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestReloadReportsOnlyAChangeOfEntries(t *testing.T) {
	t.Parallel()
	path := save(t, "list.txt", "one.example")
	lists, _ := load(t, path)
	before := lists.Version()
	assert.False(t, reload(t, lists))

	require.NoError(t, os.WriteFile(path, []byte("# Checked\nONE.example"), 0o600))
	assert.False(t, reload(t, lists))

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	assert.True(t, reload(t, lists))
	assert.Empty(t, slices.Collect(lists.Hosts()))
	assert.NotEqual(t, before, lists.Version())
}

func TestReloadSeesAnEditWithinOneTickOfTheFileClock(t *testing.T) {
	t.Parallel()
	path := save(t, "list.txt", "one.example")
	tick := time.Now().Add(time.Hour)
	require.NoError(t, os.Chtimes(path, tick, tick))
	lists, _ := load(t, path)

	require.NoError(t, os.WriteFile(path, []byte("two.example"), 0o600))
	require.NoError(t, os.Chtimes(path, tick, tick))
	assert.True(t, reload(t, lists))
}

func TestAMissingFileKeepsItsEntriesWhileOthersReload(t *testing.T) {
	t.Parallel()
	lost, edited := save(t, "lost.txt", "one.example"), save(t, "edited.txt", "two.example")
	lists, _ := load(t, lost, edited)
	require.NoError(t, os.Remove(lost))
	require.NoError(t, os.WriteFile(edited, []byte("three.example"), 0o600))

	changed, err := lists.Reload()
	require.ErrorContains(t, err, "lost.txt")
	assert.True(t, changed)
	assert.Equal(t, []string{"one.example", "three.example"}, slices.Sorted(lists.Hosts()))
}

func TestAHostStaysBlockedThroughReloads(t *testing.T) {
	t.Parallel()
	path := save(t, "list.txt", "bad.example")
	lists, _ := load(t, path)
	var readers sync.WaitGroup
	defer readers.Wait()
	readers.Go(func() {
		for range 20000 {
			_, listed := lists.Match("www.bad.example")
			assert.True(t, listed)
		}
	})
	for i := range 30 {
		require.NoError(t, os.WriteFile(path, []byte("bad.example\n"+strings.Repeat("a", i+1)+".example"), 0o600))
		assert.True(t, reload(t, lists))
	}
}
