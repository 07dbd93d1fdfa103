package doctor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/ops/doctor"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// verdict returns the last finding on a subject, which must come with a fix unless it is OK.
func verdict(t *testing.T, subject string, check func(*doctor.Report)) (last doctor.Finding) {
	t.Helper()
	var report doctor.Report
	check(&report)
	for _, f := range report {
		assert.Equal(t, f.Level == doctor.OK, f.Fix == "", f)
		if f.Subject == subject {
			last = f
		}
	}
	return last
}

func TestTheEvictionPolicyIsChecked(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	client := redis.Client()
	for settings, want := range map[[2]string]doctor.Level{
		{"1gb", "volatile-lru"}: doctor.OK,
		{"1gb", "allkeys-lru"}:  doctor.Problem,
		{"1gb", "noeviction"}:   doctor.Warning,
		{"0", "volatile-lru"}:   doctor.Warning,
	} {
		require.NoError(t, client.ConfigSet(t.Context(), "maxmemory", settings[0]).Err())
		require.NoError(t, client.ConfigSet(t.Context(), "maxmemory-policy", settings[1]).Err())
		assert.Equal(t, want, verdict(t, "Eviction", func(r *doctor.Report) { r.Redis(t.Context(), redis.URL) }).Level, settings)
	}
}

func TestRedisIsFoundIdleOrRefusingOrFrozen(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	found := func(subject, url string) string {
		return verdict(t, subject, func(r *doctor.Report) { r.Redis(t.Context(), url) }).Found
	}
	assert.Contains(t, found("Queues", redis.URL), "no worker")
	assert.Equal(t, "it refused the user name or password", found("Redis", strings.Replace(redis.URL, "@", "x@", 1)))
	redis.Freeze()
	assert.Contains(t, found("Redis", redis.URL), "no answer")
}

func TestAFullRedisIsAProblem(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	for limit, want := range map[string]doctor.Level{"1gb": "", "1": doctor.Problem} {
		require.NoError(t, redis.Client().ConfigSet(t.Context(), "maxmemory", limit).Err())
		assert.Equal(t, want, verdict(t, "Memory", func(r *doctor.Report) { r.Redis(t.Context(), redis.URL) }).Level)
	}
}

func TestADiskBelowTheReserveIsAProblem(t *testing.T) {
	t.Parallel()
	const reserve = 1 << 60
	url := testenv.MongoURL(t)
	require.NoError(t, testenv.Connect(t, url).CreateCollection(t.Context(), "notes"))
	assert.Equal(t, doctor.Problem, verdict(t, "Disk", func(r *doctor.Report) { r.Disk(t.TempDir(), 0, reserve) }).Level)
	found := verdict(t, "Disk", func(r *doctor.Report) { r.Mongo(t.Context(), url, nil, reserve, time.Now) })
	assert.Equal(t, doctor.Problem, found.Level)
	assert.Contains(t, found.Found, "HOPLINE_DISK_RESERVE")
}

func TestADroppedIndexIsNamed(t *testing.T) {
	t.Parallel()
	url := testenv.MongoURL(t)
	db, err := mongodb.Connect(url)
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Client().Disconnect(t.Context())) }()
	schema := mongodb.Schema{Name: "notes", Steps: []mongodb.Step{mongodb.Create(mongodb.Collection{
		Name: "notes", Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("owner", "-at")}, {Keys: mongodb.Keys("tag")}},
	})}}
	indexes := func() doctor.Finding {
		return verdict(t, "Indexes", func(r *doctor.Report) { r.Mongo(t.Context(), url, []mongodb.Schema{schema}, 1<<20, time.Now) })
	}
	assert.Contains(t, indexes().Found, "not migrated")
	require.NoError(t, mongodb.Migrate(t.Context(), db, schema))
	assert.Equal(t, doctor.OK, indexes().Level)

	require.NoError(t, db.Collection("notes").Indexes().DropOne(t.Context(), "owner_1_at_-1"))
	assert.Equal(t, doctor.Problem, indexes().Level)
	assert.Regexp(t, "notes has no index on .*owner", indexes().Found)

	schema.Steps = nil
	assert.Contains(t, indexes().Found, "newer Hopline")
}

func TestTheDataFolderNeedsRoomForTheSpool(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	disk := func(dir string, spool int64) doctor.Finding {
		return verdict(t, "Disk", func(r *doctor.Report) { r.Disk(dir, spool, 1<<20) })
	}
	assert.Contains(t, disk(filepath.Join(dir, "not", "yet"), 0).Found, "is free in "+dir)
	assert.NotEqual(t, doctor.OK, disk(dir, 1<<60).Level)
	file := filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	assert.Equal(t, doctor.Problem, disk(file, 0).Level)
}
