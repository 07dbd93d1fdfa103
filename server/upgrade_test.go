package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

// forEachRelease gives a test an empty installation, whose clock is where the release's stood.
func forEachRelease(t *testing.T, test func(in *installation, folder string, r *release)) {
	t.Helper()
	for _, folder := range releaseFolders(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			var r release
			readJSON(t, filepath.Join(folder, releaseManifest), &r)
			in := install(t)
			in.setClock(r.Now)
			test(in, folder, &r)
		})
	}
}

func TestTheDatabaseAndSpoolOfEveryReleaseOpenWhole(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(in *installation, folder string, r *release) {
		t, db := in.t, in.db()
		loadDatabase(t, db, folder)
		r.check(in, folder)

		fresh := install(t)
		require.NoError(t, fresh.run("migrate"))
		require.NoError(t, in.run("migrate")) // On a sharded cluster, this shards a database that holds data.
		upgraded := indexesOf(t, db)
		for name, want := range indexesOf(t, fresh.db()) {
			assert.Contains(t, upgraded, name)
			assert.ElementsMatch(t, decodeAll(t, want), decodeAll(t, upgraded[name]),
				"the indexes of %s differ from a new installation's: add a step to the schema, since a released step never runs again", name)
		}
	})
}

func TestTheBackupOfEveryReleaseRestoresWhole(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(in *installation, folder string, r *release) {
		require.NoError(in.t, in.run("restore", filepath.Join(folder, releaseBackup)))
		r.check(in, folder)
	})
}

func TestTheExportsOfEveryReleaseImport(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(in *installation, folder string, r *release) {
		t, s := in.t, in.server()
		files, err := filepath.Glob(filepath.Join(folder, releaseExports, "*"))
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for i, file := range files {
			host := fmt.Sprintf("import%d.example", i)
			s.vouchFor(host)
			s.mustRun("import", file, "--domain", host)
			assert.Zero(t, s.imports()[0].Counts.Failed, file)
			for code, url := range r.Exported {
				assert.Equal(t, url, s.at(host).location(code), file)
			}
		}
	})
}

func TestALaterReleasesDatabaseStopsTheStart(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"link": "link is at version 1000", "unheard-of": "unheard-of is at version 1000"} {
		in := install(t)
		_, err := in.db().Collection("schemas").InsertOne(t.Context(), bson.M{"_id": name, "version": 1000})
		require.NoError(t, err)

		err = in.run("migrate")

		assert.ErrorIs(t, err, mongodb.ErrNewerSchema)
		assert.ErrorContains(t, err, want)
	}
}

// corrections turn the answers of a release into those that the changelog says are right.
var corrections = map[string]*strings.Replacer{
	// The order now counts imported totals.
	"first: the most clicked": strings.NewReplacer(`"plain"`, `"imported"`, `"split"`, `"plain"`),
}

// check starts today's server on the installation with the release's spool, and asks what the release was asked.
func (r *release) check(in *installation, folder string) {
	t, dataDir := in.t, in.t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dataDir, "spool"), os.DirFS(filepath.Join(folder, releaseSpool))))
	in.environ = []string{storedAdminKey}
	s := in.server(releaseBaseURL, behindProxy, privateEgress, "--request-rate=0", "--data-dir", dataDir)
	r.awaitClicks(s)
	inbox := click.NewInbox(in.db(), in.now)
	testenv.Eventually(t, "the workspaces have the clicks too, which they get after the links", func() bool {
		waiting, err := inbox.Oldest(t.Context())
		return waiting.IsZero() && err == nil
	})
	awaitRelayed(s.as(r.Keys["owner"]))

	require.NotEmpty(t, r.Exchanges)
	for _, e := range r.Exchanges {
		if correct, changed := corrections[filepath.Base(folder)+": "+e.About]; changed {
			e.Answer = json.RawMessage(correct.Replace(string(e.Answer)))
		}
		answers := decodeAll(t, []json.RawMessage{e.Answer, r.answer(s, e)})
		assert.Equal(t, answers[0], withoutAdditions(answers[1], answers[0]), e.About)
	}
	r.checkWebhook(s.as(r.Keys["owner"]))

	// The streams go on from where they stood.
	later := release{Keys: r.Keys, Clicks: map[string]int{"busy": r.Clicks["busy"] + 1}}
	s.location("BUSY")
	later.awaitClicks(s)
}

// awaitRelayed waits for the change that the release made last, and had not yet put in the history.
func awaitRelayed(owner *client) {
	owner.t.Helper()
	edited := ask[struct {
		ID       string
		Revision int
	}](owner, `{ it: link(code: "edited") { id revision } }`, nil)
	testenv.Eventually(owner.t, "the last change is in the history", func() bool {
		history := ask[struct{ Nodes []struct{ Revision int } }](owner,
			`query($id: ID!) { it: linkHistory(linkId: $id, first: 1) { nodes { revision } } }`, vars{"id": edited.ID}).Nodes
		return len(history) == 1 && history[0].Revision == edited.Revision
	})
}

// checkWebhook points the release's endpoint at a receiver. It is stored switched off, so that nothing is sent to its old address.
func (r *release) checkWebhook(owner *client) {
	t := owner.t
	verifier, err := standardwebhooks.NewWebhook(r.WebhookSecret)
	require.NoError(t, err)
	verdicts := make(chan error, 1)
	receiver := standIn(t, func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			select {
			case verdicts <- verifier.VerifyIgnoringTimestamp(body, r.Header):
			default:
			}
		}
	})
	id := ask[struct{ Nodes []struct{ ID string } }](owner, `{ it: webhooks { nodes { id } } }`, nil).Nodes[0].ID
	owner.must(fmt.Sprintf(`updateWebhook(id: %q, input: {url: %q, enabled: true})`, id, receiver))
	owner.must(fmt.Sprintf(`testWebhook(id: %q)`, id))
	testenv.Eventually(t, "a delivery arrives", func() bool { return len(verdicts) > 0 })
	assert.NoError(t, <-verdicts)
}

func decodeAll(t *testing.T, texts []json.RawMessage) []any {
	t.Helper()
	values := make([]any, len(texts))
	for i, text := range texts {
		require.NoError(t, json.Unmarshal(text, &values[i]))
	}
	return values
}

// withoutAdditions drops the fields that objects have gained, which a release may add. Errors are no addition.
func withoutAdditions(now, then any) any {
	switch now := now.(type) {
	case map[string]any:
		then, _ := then.(map[string]any)
		kept := maps.Clone(now)
		for name, value := range now {
			if old, had := then[name]; had {
				kept[name] = withoutAdditions(value, old)
			} else if name != "errors" {
				delete(kept, name)
			}
		}
		return kept
	case []any:
		then, _ := then.([]any)
		kept := slices.Clone(now)
		for i := range min(len(now), len(then)) {
			kept[i] = withoutAdditions(now[i], then[i])
		}
		return kept
	default:
		return now
	}
}
