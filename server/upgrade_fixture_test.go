package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

// The parts of a folder in testdata/releases, which docs/upgrading.md describes.
const (
	releaseManifest = "release.json"
	releaseDatabase = "database"
	releaseIndexes  = "indexes.json"
	releaseSpool    = "spool"
	releaseBackup   = "hopline.backup"
	releaseExports  = "exports"
)

const (
	releaseBaseURL = "--base-url=https://go.example.com"
	// storedAdminKey leaves the admin key to the database.
	storedAdminKey = "HOPLINE_ADMIN_API_KEY="
)

// The files that describe the APIs. A release's folder has a copy of each.
const (
	schemaFile  = "../schema.graphqls"
	openAPIFile = "../internal/web/rest/openapi.yaml"
)

func releaseFolders(t *testing.T) []string {
	t.Helper()
	folders, err := filepath.Glob(filepath.Join("testdata", "releases", "[^.]*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	return folders
}

// release is what a release knew to be true of the data that it left.
type release struct {
	Note string
	// Now is where its clock stood.
	Now time.Time
	// Keys has the API keys that the exchanges are made with, by name.
	Keys          map[string]string
	WebhookSecret string
	// Clicks has the visits that each link has had, by its code, those in the spool included.
	Clicks map[string]int
	// Exported has the destination of each code in the exports.
	Exported  map[string]string
	Exchanges []exchange
}

// exchange is a request, and the answer that the release gave.
type exchange struct {
	About        string
	Key          string `json:",omitempty"`
	Method, Path string
	Headers      []string `json:",omitempty"`
	Body         string   `json:",omitempty"`
	Answer       json.RawMessage
}

// answer makes the request, and keeps what a program relies on: the status, the destination and any JSON.
func (r *release) answer(s *server, e exchange) json.RawMessage {
	s.t.Helper()
	got := s.as(r.Keys[e.Key]).rest(e.Method, e.Path, []byte(e.Body), e.Headers...)
	answer := struct {
		Status   int               `json:"status"`
		Location string            `json:"location,omitempty"`
		JSON     []json.RawMessage `json:"json,omitempty"`
	}{Status: got.status, Location: got.header.Get("Location")}
	if got.status < http.StatusBadRequest && strings.Contains(got.header.Get("Content-Type"), "json") {
		for values := json.NewDecoder(strings.NewReader(got.body)); ; {
			var value json.RawMessage
			err := values.Decode(&value)
			if err == io.EOF {
				break
			}
			require.NoError(s.t, err, got.body)
			answer.JSON = append(answer.JSON, value)
		}
	}
	return plainJSON(s.t, answer)
}

// awaitClicks waits until each link has its visits, in its statistics and in its own count, and allows none more.
func (r *release) awaitClicks(s *server) {
	s.t.Helper()
	owner := s.as(r.Keys["owner"])
	for code, want := range r.Clicks {
		var got struct {
			ClickCount, ImportedClicks int
			Stats                      stats
		}
		testenv.Eventually(s.t, "the visits to "+code+" are counted", func() bool {
			_, problem := owner.try(`query($code: String) { link(code: $code) { clickCount importedClicks stats { clicks botClicks } } }`,
				vars{"code": code}, &struct{ Link any }{&got})
			require.Empty(s.t, problem)
			done := got.Stats.Clicks+got.Stats.BotClicks >= want && got.ClickCount >= got.Stats.Clicks+got.ImportedClicks
			if !done {
				time.Sleep(50 * time.Millisecond)
			}
			return done
		})
		require.Equal(s.t, want, got.Stats.Clicks+got.Stats.BotClicks, code)
	}
}

// setClock makes the installation's clock run on from start, and returns how to move it on.
func (in *installation) setClock(start time.Time) (skip func(time.Duration)) {
	var ahead atomic.Int64
	ahead.Store(int64(time.Until(start)))
	in.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())).Round(0) }
	return func(d time.Duration) { ahead.Add(int64(d)) }
}

// indexesOf returns each collection's indexes as createIndexes takes them, but for that of _id.
func indexesOf(t *testing.T, db *mongo.Database) map[string][]json.RawMessage {
	t.Helper()
	names, err := db.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	all := map[string][]json.RawMessage{}
	for _, name := range names {
		listed, err := db.Collection(name).Indexes().List(t.Context())
		require.NoError(t, err)
		var indexes []bson.Raw
		require.NoError(t, listed.All(t.Context(), &indexes))
		all[name] = []json.RawMessage{}
		for _, index := range indexes {
			if index.Lookup("name").StringValue() != "_id_" {
				text, err := bson.MarshalExtJSON(index, false, false)
				require.NoError(t, err)
				all[name] = append(all[name], text)
			}
		}
	}
	return all
}

// loadDatabase uses the driver alone, so the database is as the release left it whatever today's code does.
func loadDatabase(t *testing.T, db *mongo.Database, folder string) {
	t.Helper()
	var collections map[string][]json.RawMessage
	readJSON(t, filepath.Join(folder, releaseIndexes), &collections)
	for name, indexes := range collections {
		require.NoError(t, db.CreateCollection(t.Context(), name))
		if len(indexes) > 0 {
			create := bson.D{{Key: "createIndexes", Value: name}, {Key: "indexes", Value: fromExtendedJSON(t, indexes)}}
			require.NoError(t, db.RunCommand(t.Context(), create).Err())
		}
	}
	files, err := filepath.Glob(filepath.Join(folder, releaseDatabase, "*.jsonl"))
	require.NoError(t, err)
	for _, file := range files {
		documents := fromExtendedJSON(t, bytes.Split(bytes.TrimSpace([]byte(contents(t, file))), []byte("\n")))
		_, err := db.Collection(strings.TrimSuffix(filepath.Base(file), ".jsonl")).InsertMany(t.Context(), documents)
		require.NoError(t, err)
	}
}

func fromExtendedJSON[T ~[]byte](t *testing.T, texts []T) []bson.Raw {
	t.Helper()
	documents := make([]bson.Raw, len(texts))
	for i, text := range texts {
		require.NoError(t, bson.UnmarshalExtJSON(text, false, &documents[i]))
	}
	return documents
}

func documentsIn(t *testing.T, db *mongo.Database, collection string, filter bson.M) []bson.Raw {
	t.Helper()
	found, err := mongodb.FindAll[bson.Raw](t.Context(), db.Collection(collection), filter)
	require.NoError(t, err)
	return found
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, into), path)
}

// plainJSON leaves & as it is, since people read these files.
func plainJSON(t *testing.T, value any) json.RawMessage {
	t.Helper()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(value))
	return bytes.TrimSpace(text.Bytes())
}
