package cli_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnExportImportsIntoAnotherInstallation(t *testing.T) {
	t.Parallel()
	from, to := newInstallation(t), newInstallation(t)
	from.run("shorten", "https://example.com/", "--alias", "spring", "--title", "=1+1").exits(0)
	assert.Empty(t, from.run("export", "--output", from.path("links.jsonl")).exits(0))
	assert.Contains(t, from.read("links.jsonl"), `"=1+1"`)

	to.input = from.read("links.jsonl")
	to.run("import", "-").exits(0)
	assert.Equal(t, from.run("export", "links").exits(0), to.run("export").exits(0))

	assert.Contains(t, to.run("export", "stats", "--code", "spring", "--by", "month", "--from", "2030-01-01").exits(0), "2030-01")
	assert.Contains(t, to.run("export", "stats", "--code", "https://go.example/spring", "--time-zone", "Asia/Tokyo").exits(0), "T00:00:00+09:00,0,")
	to.run("export", "--tag", "sprnig").exits(1, `no link with the tag "sprnig"`)
	to.run("export", "clicks", "--from", "yesterday").exits(1, "must be a date", "--from DATE")
}

func TestAnExportCutShortFailsAndLeavesTheEarlierFile(t *testing.T) {
	t.Parallel()
	s := newShell(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = io.WriteString(w, strings.Repeat("a row\n", 2000))
		panic(http.ErrAbortHandler)
	}))
	s.run("export").exits(1, "cut short")
	s.run("export", "--output", s.write("links.csv", "earlier")).exits(1, "cut short")
	assert.Equal(t, "earlier", s.read("links.csv"))
	files, err := os.ReadDir(s.dir)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestNoBOMLeavesTheByteOrderMarkOutOfEveryCSV(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	file := s.write("old.csv", twoLinks)
	for start, args := range map[string][]string{
		"url,": {"import", file, "--output", "-"}, "line,": {"import", file, "--errors", "-"}, "shortUrl,": {"export"},
	} {
		assert.Regexp(t, "^\ufeff"+start, s.run(args[0], args[1:]...).exits(0))
		assert.Regexp(t, "^"+start, s.run(args[0], append(args[1:], "--no-bom")...).exits(0))
	}
}
