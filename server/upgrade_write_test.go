//go:build fixture

// `make fixture` runs this file, which writes a folder of testdata/releases through a real server.

package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
)

var releaseName = flag.String("release", "", "the folder in testdata/releases to write")

// releaseStart is far ahead because MongoDB expires documents by its own clock, which a test cannot set.
var releaseStart = time.Date(2080, time.March, 4, 21, 50, 0, 0, time.UTC)

const testOnlyPassword = "test-only password"

// fleeting has the collections whose documents are left out, since they lapse by MongoDB's own clock.
var fleeting = []string{"leases", "click_servers", "moderation_bursts"}

// notKept has the collections that a fixture may leave empty, and why.
var notKept = map[string]string{
	"listChanges":      "is emptied within seconds",
	"click_backlog":    "is emptied within seconds",
	"click_moves":      "lasts as long as a move",
	"link_rehearsals":  "lasts as long as a dry run",
	"link_tag_changes": "lasts as long as the change",
	"captcha_solved":   "lasts for minutes",
	"purges":           "would be sent to a CDN",
	"patrol_failures":  "would take requests to the destinations",
	"certificates":     "is in certmagic's format, and would expire by the real clock",
}

// writer fills an installation, and notes what is true of it.
type writer struct {
	release
	in     *installation
	s      *server
	folder string
	skip   func(time.Duration)
	owner  *client
	// links has each link that was made here, by its code, and styles the code of each generated one.
	links  map[string]shortLink
	styles map[string]string

	adminPassword, refreshToken, invitation, feedCursor, linksCursor, bundle, webhook, imported string
}

func TestWriteRelease(t *testing.T) {
	require.Regexp(t, `^\w[\w.-]*$`, *releaseName, "name the release")
	w := &writer{in: install(t), folder: t.TempDir(), links: map[string]shortLink{}, styles: map[string]string{}, release: release{
		Note: "Made-up data for tests. Its keys, tokens and passwords are test-only, and open nothing else.",
		Keys: map[string]string{}, Clicks: map[string]int{}, Exported: map[string]string{},
	}}
	w.skip, w.in.environ = w.in.setClock(releaseStart), []string{storedAdminKey}

	provider := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		reply := `{}`
		if strings.Contains(r.URL.Query().Get("uri"), "malware.example") {
			reply = `{"threat": {"threatTypes": ["MALWARE"], "expireTime": "2100-01-01T00:00:00Z"}}`
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	})
	w.start("--web-risk-key=test-only", "--web-risk-url", provider, "--blocklists", saved(t, "hosts.txt", "listed.example\n"))
	w.addPeople()
	w.addLinks()
	w.addCampaigns()
	w.addModeration()
	w.addClicks()
	w.addWebhook()
	w.export()
	require.NoError(t, w.s.stop())

	// With no worker, this leaves a change that is not relayed, and a batch that is both in the inbox and in the spool.
	dataDir := w.start(noWorker)
	require.Empty(t, w.owner.update(w.links["edited"].ID, vars{"url": "https://example.com/third"}).UserErrors)
	w.spool(dataDir, "busy", "plain", "plain")
	w.Now = w.in.now().Add(time.Minute).UTC().Truncate(time.Second)
	require.NoError(t, w.in.run("backup", filepath.Join(w.folder, releaseBackup)))
	dumpDatabase(t, w.in.db(), w.folder)

	// These clicks are in the spool alone.
	w.spool(w.start(noWorker), "busy", "busy", "plain", "split", "café/menu")

	w.skip(w.Now.Sub(w.in.now()))
	w.start()
	w.awaitClicks(w.s)
	awaitRelayed(w.owner)
	w.askAPI()
	w.askAccounts()
	w.askRedirects()
	w.save()
}

// start returns the data folder of a new server.
func (w *writer) start(flags ...string) string {
	dataDir := w.in.t.TempDir()
	w.s = w.in.server(append(flags, releaseBaseURL, behindProxy, privateEgress, "--request-rate=0", "--data-dir", dataDir)...)
	if w.Keys["admin"] == "" {
		testenv.Eventually(w.in.t, "the banner", func() bool { return strings.Contains(w.s.out.String(), "Shorten a link") })
		w.Keys["admin"] = regexp.MustCompile(`HOPLINE_API_KEY=(\S+)`).FindStringSubmatch(w.s.out.String())[1]
		w.adminPassword = regexp.MustCompile(`Password  (\S+)`).FindStringSubmatch(w.s.out.String())[1]
	}
	w.s.client = w.s.as(w.Keys["admin"])
	w.owner = w.s.as(w.Keys["owner"])
	return dataDir
}

// spool visits the codes, copies the spool as a crash would leave it, and stops the server.
func (w *writer) spool(dataDir string, codes ...string) {
	t := w.in.t
	for i, code := range codes {
		w.visit(code, i)
	}
	testenv.Eventually(t, "the visits are spooled", func() bool {
		return strings.Contains(w.s.metrics(), fmt.Sprintf("\nhopline_clicks_recorded_total %d\n", len(codes)))
	})
	require.NoError(t, os.CopyFS(filepath.Join(w.folder, releaseSpool), os.DirFS(filepath.Join(dataDir, "spool"))))
	require.NoError(t, w.s.stop())
}

func (w *writer) export() {
	require.NoError(w.in.t, os.Mkdir(filepath.Join(w.folder, releaseExports), 0o755))
	for _, name := range []string{"links.csv", "links.jsonl"} {
		w.owner.mustRun("export", "links", "--tag", "spring", "--output", filepath.Join(w.folder, releaseExports, name))
	}
	for _, code := range []string{"plain", "café/menu"} {
		w.Exported[code] = w.links[code].URL
	}
}

func dumpDatabase(t *testing.T, db *mongo.Database, folder string) {
	collections := indexesOf(t, db)
	writeFile(t, filepath.Join(folder, releaseIndexes), indented(t, collections))
	for name, indexes := range collections {
		if slices.Contains(fleeting, name) {
			continue
		}
		documents := documentsIn(t, db, name, bson.M{})
		if len(documents) == 0 {
			assert.Contains(t, notKept, name, "it is empty: have the fixture fill it, or say why not")
			continue
		}
		for _, index := range fromExtendedJSON(t, indexes) {
			if _, err := index.LookupErr("expireAfterSeconds"); err == nil {
				soon := bson.M{index.Lookup("key").Document().Index(0).Key(): bson.M{"$lt": releaseStart}}
				assert.Empty(t, documentsIn(t, db, name, soon), "%s expires by the real clock", name)
			}
		}
		var lines bytes.Buffer
		for _, document := range documents {
			text, err := bson.MarshalExtJSON(document, true, false)
			require.NoError(t, err)
			lines.Write(append(text, '\n'))
		}
		writeFile(t, filepath.Join(folder, releaseDatabase, name+".jsonl"), lines.Bytes())
	}
}

// save replaces the release's folder, unless something has failed.
func (w *writer) save() {
	t := w.in.t
	writeFile(t, filepath.Join(w.folder, releaseManifest), indented(t, w.release))
	for _, api := range []string{schemaFile, openAPIFile} {
		writeFile(t, filepath.Join(w.folder, filepath.Base(api)), []byte(contents(t, api)))
	}
	require.False(t, t.Failed())
	kept := filepath.Join("testdata", "releases", *releaseName)
	require.NoError(t, os.RemoveAll(kept))
	require.NoError(t, os.CopyFS(kept, os.DirFS(w.folder)))
}

// indented gives each value of an object a line, and each item of a list among them.
func indented(t *testing.T, object any) []byte {
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(plainJSON(t, object), &fields))
	var lines []string
	for name, value := range fields {
		var items []json.RawMessage
		if json.Unmarshal(value, &items) == nil && len(items) > 0 {
			value = []byte("[")
			for _, item := range items {
				value = fmt.Appendf(value, "\n    %s,", item)
			}
			value = append(value[:len(value)-1], "\n  ]"...)
		}
		lines = append(lines, fmt.Sprintf("  %q: %s", name, value))
	}
	slices.Sort(lines)
	return []byte("{\n" + strings.Join(lines, ",\n") + "\n}\n")
}

func writeFile(t *testing.T, path string, content []byte) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, content, 0o644))
}
