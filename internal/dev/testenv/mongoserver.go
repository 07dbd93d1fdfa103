package testenv

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"syscall"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/ops/embedded"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// cleanupScript waits for its standard input to close, which happens when the parent process dies.
// It then gives mongod time to exit, and removes the folder.
const cleanupScript = `read -r _; sleep 3; rm -rf "$1"`

// MongoServer is a throwaway mongod, tuned for creating and dropping many databases.
type MongoServer struct {
	// URL names no database.
	URL string

	dir     string
	cleaner *exec.Cmd
	stores  *embedded.Stores
}

// StartMongo starts a server for a whole test run. Tests themselves use [Mongo] or [MongoURL].
func StartMongo(ctx context.Context) (*MongoServer, error) {
	dir, err := os.MkdirTemp(FastestTempDir(), "hopline-test-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for MongoDB: %w", err)
	}
	s := &MongoServer{dir: dir}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Stop stops the server and removes its data.
func (s *MongoServer) Stop() error {
	var err error
	if s.stores != nil {
		err = s.stores.Stop()
	}
	if s.cleaner.Process != nil {
		_ = s.cleaner.Process.Kill()
		_ = s.cleaner.Wait() // It was just killed.
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

func (s *MongoServer) start(ctx context.Context) error {
	// The folder may be in memory, so it must go even if the test binary panics.
	s.cleaner = exec.Command("/bin/sh", "-c", cleanupScript, "hopline-cleaner", s.dir)
	s.cleaner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := s.cleaner.StdinPipe()
	if err == nil {
		err = s.cleaner.Start()
	}
	if err != nil {
		return fmt.Errorf("start the cleaner of %s: %w", s.dir, err)
	}

	if s.stores, err = embedded.Start(ctx, embedded.Options{Dir: s.dir, Mongo: true, Logger: slog.Default()}); err != nil {
		return err
	}
	s.URL = s.stores.MongoURL
	return s.tune(ctx)
}

// tune makes the server close the files of dropped collections within seconds. By default it keeps
// them open for five minutes, and a test run would exhaust its file descriptors.
func (s *MongoServer) tune(ctx context.Context) error {
	client, err := mongodb.NewClient(options.Client().ApplyURI(s.URL))
	if err == nil {
		err = client.Database("admin").RunCommand(ctx, bson.D{
			{Key: "setParameter", Value: 1},
			{Key: "minSnapshotHistoryWindowInSeconds", Value: 5},
			{Key: "syncdelay", Value: 10},
		}).Err()
		err = errors.Join(err, client.Disconnect(ctx))
	}
	return fault.Wrap(err, "tune MongoDB for tests")
}

// FastestTempDir returns where to keep a throwaway MongoDB. It prefers memory,
// because mongod syncs a file for each collection and index.
func FastestTempDir() string {
	const inMemory, needed = "/dev/shm", 4 << 30
	var fs syscall.Statfs_t
	if syscall.Statfs(inMemory, &fs) == nil && fs.Bavail*uint64(fs.Bsize) >= needed {
		return inMemory
	}
	return os.TempDir()
}
