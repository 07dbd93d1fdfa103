package cli_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/dev/shlinktest"
)

func TestShlinksLinksTakeTheFlagsAndReportsOfAFile(t *testing.T) {
	t.Parallel()
	then := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	shlink := shlinktest.New(t, then,
		&shlinktest.Link{Code: "menu", Created: then, Rules: []shlinktest.Object{
			shlinktest.Rule(1, "https://example.com/office", "ip-address 192.0.2.7"), shlinktest.Rule(2, "https://example.com/es", "geolocation-country-code ES"),
		}},
		&shlinktest.Link{Code: "taken", Created: then, Visits: []time.Time{then}},
		&shlinktest.Link{Code: "bad", Created: then, Fields: shlinktest.Object{"longUrl": "javascript:alert(1)"}},
	)
	s := newInstallation(t)
	s.env["SHLINK_API_KEY_FILE"] = s.write("key", shlinktest.Key+"\n")
	s.run("shorten", "https://example.com/ours", "--alias", "taken").exits(0)
	from := func(flags ...string) outcome {
		return s.run("import", append(flags, "--shlink", shlink.URL, "--work-dir", s.path("kept"))...)
	}

	assert.Equal(t, "Dry run: 2 created, 0 updated, 0 unchanged, 0 skipped, 1 failed\nDry run: 1 clicks would be added, unless they are there already\n",
		from("--dry-run", "--conflicts", "new-code").exits(3, "Reading links", "Reading visits", "Nothing was changed"))
	assert.Equal(t, "1 created, 0 updated, 0 unchanged, 1 skipped, 1 failed\n", from("--tag", "moved", "--output", s.path("new.csv"), "--errors", s.path("errors.csv")).
		exits(3, "https://s.example/menu: Rule 1", "Line 2, skipped", "1 visits are left out", "1 of 3 rows failed"))
	assert.Contains(t, s.read("kept/remarks.txt"), "https://example.com/office")
	assert.Contains(t, s.read("new.csv"), "https://go.example/menu")
	assert.Contains(t, s.read("errors.csv"), "INVALID_URL")
	assert.Contains(t, s.run("export", "--tag", "moved", "--format", "jsonl").exits(0), `"rules":[{"countries":["ES"],"url":"https://example.com/es"}],"forwardQuery":true`)

	shlink.Change(func() {
		shlink.Now, shlink.Links[0].Visits = then.Add(time.Hour), []time.Time{then}
		shlink.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			broken := strings.HasSuffix(r.URL.Path, "/menu/visits")
			if broken {
				w.WriteHeader(http.StatusInternalServerError)
			}
			return broken
		}
	})
	assert.Equal(t, "0 created, 0 updated, 1 unchanged, 1 skipped, 1 failed\n", from().exits(1, "the visits of 1 links could not be read"))
}

func TestMistakesInReadingShlinkAreNamedBeforeAnythingIsRead(t *testing.T) {
	t.Parallel()
	shlink, s := shlinktest.New(t, time.Now()), newInstallation(t)
	from := func() outcome { return s.run("import", "--shlink", shlink.URL, "--work-dir", s.path("kept")) }
	from().exits(2, "set SHLINK_API_KEY")
	s.env["SHLINK_API_KEY"] = shlinktest.Key
	s.run("import", "--shlink", "s.example").exits(2, "must be an http or https URL")
	s.run("import", "--shlink", shlink.URL, "old.csv").exits(2, "without a file")
	s.run("import", shlink.URL).exits(2, "--shlink URL")
	s.env["HOPLINE_API_KEY"] = "wrong"
	from().exits(1, "HOPLINE_API_KEY")
	assert.Empty(t, shlink.Requests())

	s.env["HOPLINE_API_KEY"] = "owner"
	from().exits(0, "Shlink has no links")
	shlink.Change(func() {
		shlink.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}
	})
	from().exits(1, "Trying again in 1s", "503 Service Unavailable", "the same command goes on")
}
