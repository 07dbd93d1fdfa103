package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hopline/internal/ops/embedded/child"
	"hopline/internal/ops/embedded/program"
)

const (
	mongoUser      = "hopline"
	replicaSetName = "hopline"
	laterEviction  = "eviction_dirty_target=35,eviction_dirty_trigger=55,eviction_updates_target=30,eviction_updates_trigger=50"
)

type mongoStore struct {
	dir     string
	program program.Program
	// key is the secret that members of a replica set share. With one member it can be new in every run.
	key string
}

func newMongo(ctx context.Context, dir string, logger *slog.Logger) (*mongoStore, error) {
	m := &mongoStore{dir: dir, key: rand.Text()}
	series, err := m.dataSeries()
	if err != nil {
		return nil, err
	}
	if m.program, err = program.Mongo(ctx, series, logger); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(m.dataDir(), 0o700); err != nil {
		return nil, err
	}
	return m, writePrivate(m.seriesPath(), m.program.Series+"\n")
}

func (m *mongoStore) dataDir() string    { return filepath.Join(m.dir, "data") }
func (m *mongoStore) seriesPath() string { return filepath.Join(m.dir, "version") }

// dataSeries returns the MongoDB release series that wrote the data, or "" if there is no data.
func (m *mongoStore) dataSeries() (string, error) {
	if _, err := os.Stat(filepath.Join(m.dataDir(), "WiredTiger")); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	text, err := os.ReadFile(m.seriesPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	series := strings.TrimSpace(string(text))
	if series == "" {
		return "", fmt.Errorf("the version of MongoDB that wrote the data is unknown: write it, such as %s, to %s",
			program.PinnedMongoSeries, m.seriesPath())
	}
	return series, nil
}

func (m *mongoStore) spec() child.Spec {
	return child.Spec{Name: "mongod", Dir: m.dir, Path: m.program.Path}
}

func (m *mongoStore) configure(at endpoint) ([]string, error) {
	keyPath := filepath.Join(m.dir, "replica-set.key")
	cacheGB := float64(shareOfMemory(4, 256<<20, 4<<30)) / (1 << 30)
	return []string{
		"--dbpath", m.dataDir(),
		"--bind_ip", "127.0.0.1",
		"--port", strconv.Itoa(at.Port),
		"--nounixsocket",
		"--replSet", replicaSetName,
		"--keyFile", keyPath, // This turns authentication on.
		"--wiredTigerCacheSizeGB", strconv.FormatFloat(cacheGB, 'f', 2, 64),
		// By default it starts writing pages out once 5% of the cache is dirty. New links land all over
		// the indexes, so the same pages are then written again and again, for a third of MongoDB's CPU.
		"--wiredTigerEngineConfigString", laterEviction,
		"--oplogSize", "512", // Megabytes. The default is 5% of the free disk.
		"--quiet",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		// Otherwise any user of the machine could create the first account.
		"--setParameter", "enableLocalhostAuthBypass=false",
		// Otherwise a stop waits 15 s for clients to move to other members, of which there are none.
		"--setParameter", "shutdownTimeoutMillisForSignaledShutdown=0",
		// The least allowed. More would slow every client's start, and add nothing to a random password.
		"--setParameter", "scramSHA256IterationCount=5000",
	}, writePrivate(keyPath, m.key)
}

func (m *mongoStore) url(at endpoint) string {
	return (&url.URL{
		Scheme:   "mongodb",
		User:     url.UserPassword(mongoUser, at.Password),
		Host:     child.Address(at.Port),
		Path:     "/",
		RawQuery: "authSource=admin&directConnection=true",
	}).String()
}
