package cli_test

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const twoLinks = "url,code\nhttps://example.com/1,one\nhttps://example.com/2,\n"

func (o outcome) importID() string {
	o.t.Helper()
	found := regexp.MustCompile(`--id ([\w-]+)`).FindStringSubmatch(o.err)
	require.NotNil(o.t, found, o.err)
	return found[1]
}

func TestADryRunChangesNothingAndItsUploadCanBeRun(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	file := s.write("old.csv", twoLinks)
	dry := s.run("import", file, "--dry-run")
	assert.Equal(t, "Dry run: 2 created, 0 updated, 0 unchanged, 0 skipped, 0 failed\n", dry.exits(0, "url=url", "100% 2 of 2 rows"))
	assert.NotContains(t, dry.err, "\r")
	assert.Empty(t, s.run("export", "--format", "jsonl").exits(0))

	s.terminal = true
	rows := s.run("import", "--id", dry.importID(), "--output", "-").exits(0, "\rImporting [########################] 100%", "2 created")
	assert.Equal(t, 2, strings.Count(rows, "https://go.example/"))
	assert.NotContains(t, rows, "2 created")
	assert.Contains(t, s.run("import", file).exits(0), "0 created, 0 updated, 2 unchanged")
}

func TestFailedRowsAreListedReportedAndGiveTheirOwnStatus(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	file := s.write("old.csv", twoLinks+strings.Repeat("ftp://example.com/,\n", 11))
	s.run("import", file, "--output", s.path("new.csv"), "--errors", s.path("errors.csv")).
		exits(3, "Line 4, failed: ", "(field url)", "Line 13, ", "There are more", "11 of 13 rows failed")
	assert.Contains(t, s.read("new.csv"), "https://go.example/one")
	assert.Equal(t, 11, strings.Count(s.read("errors.csv"), "INVALID_URL"))
}

func TestFlagsSettleWhatTheFileLeavesOpen(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	s.run("shorten", "https://example.com/old", "--alias", "one").exits(0)
	file := s.write("old.csv", "url,code,Ours,created\nhttps://example.com/new,one,k17,03/04/2024\n")
	s.run("import", file).exits(1, "Other columns: Ours", "03/04/2024", "--date-order ORDER", "dmy")
	s.run("import", s.write("other.csv", "a,b\nx,y\n")).exits(1, "--map FIELD=COLUMN")

	assert.Contains(t, s.run("import", file, "--date-order", "dmy").exits(0, "Line 2, skipped"), "1 skipped")
	assert.Contains(t, s.run("import", file, "--date-order", "dmy", "--conflicts", "new-code", "--map", "external-id=Ours", "--tag", "moved").exits(0), "1 created")
	moved := s.run("export", "--tag", "moved").exits(0)
	assert.Contains(t, moved, "k17")
	assert.Contains(t, moved, "2024-04-03")
}

func TestAnImportThatFailsInTheBackgroundNamesTheFlagToSet(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	// The upload's preview reads only the start of a file, so it is the worker that meets the last row.
	start := "url,title,created\n" + strings.Repeat("https://example.com/,"+strings.Repeat("a", 200)+",\n", 6000)
	for flag, last := range map[string]string{"--encoding LABEL": "caf\xe9,", "--date-order ORDER": ",03/04/2024"} {
		s.run("import", s.write("old.csv", start+"https://example.com/,"+last+"\n")).exits(1, "Waiting for a worker", "6002", flag)
	}
}

func TestAnInterruptCancelsTheImport(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	worker := s.meanwhile
	s.ctx, s.meanwhile = context.WithCancel(t.Context())
	s.run("import", s.write("old.csv", twoLinks)).exits(130, "is cancelled")
	worker()
	s.ctx = t.Context()
	assert.Empty(t, s.run("export", "--format", "jsonl").exits(0))
}

func TestAnImportIsTakenUpAgainAfterAnOutage(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	s := newInstallation(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	worker := s.meanwhile
	s.meanwhile = func() { down.Store(true) }
	lost := s.run("import", s.write("old.csv", twoLinks))
	lost.exits(1, "may still be running")

	down.Store(false)
	s.meanwhile = worker
	s.run("import", "--id", lost.importID(), "--dry-run").exits(2, "not as a dry run")
	assert.Contains(t, s.run("import", "--id", lost.importID()).exits(0, "already running"), "2 created")
}

func TestALostAnswerToTheUploadIsSentAgain(t *testing.T) {
	t.Parallel()
	s := newInstallation(t, losingFirst("/imports"))
	assert.Contains(t, s.run("import", s.write("old.csv", twoLinks)).exits(0), "2 created")
}
