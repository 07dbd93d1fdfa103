package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/shortcode"
)

func TestABackupTakenUnderLoadRestoresTheSameLinksAndStatistics(t *testing.T) {
	t.Parallel()
	in, path := migrated(t), filepath.Join(t.TempDir(), "backup")
	s := in.server()
	quiet, busy := s.mustCreate(vars{"url": "https://example.com/quiet"}), s.mustCreate(vars{"url": "https://example.com/busy"})
	for range 3 {
		s.location(quiet.Code, "Referer", "https://news.example/")
	}
	want := s.awaitVisits(quiet.Code, 3)
	oldClicks := saved(t, "visits.csv", "date,referer,userAgent,shortCode\n"+time.Now().Add(-48*time.Hour).Format(time.RFC3339)+",,,moved\n")
	s.mustRun("import", saved(t, "links.csv", "url,code,clicks\nhttps://example.com/,moved,5\n"))
	s.mustRun("import", oldClicks)

	var made []shortLink
	load := func() {
		made = append(made, s.mustCreate(vars{"url": fmt.Sprint("https://example.com/", len(made)), "codeStyle": "COMPACT"}))
		s.location(busy.Code)
	}
	load()
	counted := s.awaitVisits(busy.Code, 1).Clicks
	var backing sync.WaitGroup
	done := make(chan struct{})
	backing.Go(func() {
		defer close(done)
		assert.NoError(t, in.run("backup", path))
	})
	for running := true; running && len(made) < 500; {
		select {
		case <-done:
			running = false
		default:
			load()
		}
	}
	backing.Wait()
	load()
	assert.Contains(t, newClient(t, "http://"+s.OpsAddr(), "").get("/metrics").body, "\nhopline_backup_last_success_timestamp_seconds ")
	require.ErrorContains(t, in.run("restore", path), "not empty")

	// Redis is kept, and it knows a destination that the backup does not.
	require.Empty(t, s.update(quiet.ID, vars{"url": "https://example.com/later"}).UserErrors)
	require.Equal(t, "https://example.com/later", s.location(quiet.Code, "Sec-Purpose", "prefetch"))
	require.NoError(t, s.stop())
	redis := in.redis.Client()
	require.NoError(t, redis.SAdd(t.Context(), shortcode.PoolKey, "Issued1").Err())
	again := *in
	again.mongoURL = testenv.MongoURL(t)
	// A migrated database still counts as empty, so no schema may come with documents.
	opts, _ := again.options(config.Server, nil)
	require.NoError(t, app.WithDatabase(t.Context(), opts, func(*mongo.Database) error { return nil }))
	require.NoError(t, again.run("restore", path))
	assert.Zero(t, redis.Exists(t.Context(), shortcode.PoolKey, "link:mark").Val())
	for where, has := range map[*installation]bool{in: true, &again: false} {
		salts, err := where.db().Collection("click_salts").CountDocuments(t.Context(), bson.M{})
		require.NoError(t, err)
		assert.Equal(t, has, salts > 0)
	}

	r := again.server()
	got := r.stats(quiet.Code, "UTC")
	// The timeline runs up to the time of asking.
	got.Timeline, want.Timeline = nil, nil
	assert.Equal(t, want, got)
	assert.Equal(t, quiet.URL, r.location(quiet.Code))
	clicks := r.stats(busy.Code, "UTC").Clicks
	assert.GreaterOrEqual(t, clicks, counted)
	assert.LessOrEqual(t, clicks, len(made))

	r.mustRun("import", oldClicks)
	moved := r.stats("moved", "UTC")
	assert.Equal(t, 1, moved.Clicks+moved.BotClicks, "an imported click is there, and is known again")
	testenv.Eventually(t, "it has lowered the imported total", func() bool { return r.importedLink("moved").ImportedClicks == 4 })

	kept := r.linkCount() - 3
	require.Positive(t, kept)
	require.Less(t, kept, len(made))
	for _, l := range made[:kept] {
		assert.Equal(t, l.URL, r.location(l.Code))
	}
	fresh := r.mustCreate(vars{"url": "https://example.com/fresh", "codeStyle": "COMPACT"})
	for _, l := range made {
		assert.NotEqual(t, l.Code, fresh.Code)
	}
}

func TestAServerWaitsForARestoreAndThenKeepsItsSchedule(t *testing.T) {
	t.Parallel()
	in, dir := install(t), filepath.Join(t.TempDir(), "backups")
	state := in.db().Collection("backups")
	_, err := state.InsertOne(t.Context(), bson.M{"_id": "restoring", "at": in.now()})
	require.NoError(t, err)
	s := in.launch("--backup-dir", dir)
	testenv.Eventually(t, "the server says why it waits", func() bool { return strings.Contains(s.out.String(), "hopline restore") })
	assert.Equal(t, http.StatusServiceUnavailable, s.get("/readyz").status)

	_, err = state.DeleteMany(t.Context(), bson.M{})
	require.NoError(t, err)
	testenv.Eventually(t, "a scheduled backup", func() bool {
		files, _ := filepath.Glob(filepath.Join(dir, "*.backup"))
		return len(files) > 0
	})
}

func testMoveByBackup(t *testing.T, m machine) {
	path := filepath.Join(t.TempDir(), "backup")
	assert.Equal(t, 1, m.start("hopline", "backup", path).wait(), "there is no installation yet")
	m = m.with("HOPLINE_ADMIN_API_KEY=" + adminAPIKey)
	old := m.start("hopline")
	made := old.client(adminAPIKey).mustCreate(vars{"url": "https://example.com/moved"})
	require.Zero(t, m.start("hopline", "backup", path+"-live").wait())
	require.Zero(t, old.interrupt())
	require.Zero(t, m.start("hopline", "backup", path).wait())

	m.data = t.TempDir()
	require.Zero(t, m.start("hopline", "restore", path).wait())
	assert.Equal(t, made.URL, m.start("hopline").client(adminAPIKey).location(made.Code))
}
