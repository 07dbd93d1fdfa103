// Command withmongo runs a command with one throwaway MongoDB for all its tests to share:
//
//	go run ./internal/dev/testenv/withmongo go test ./...
//
// It first installs MongoDB and Redis if they are missing, so that no test's deadline covers that.
// With -sharded before the command, that MongoDB is a cluster of two shards.
// If HOPLINE_TEST_MONGO_URL is set already, that server is used.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"hopline/internal/dev/testenv"
	"hopline/internal/dev/testenv/cluster"
	"hopline/internal/ops/embedded/program"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withmongo:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	start := startServer
	if len(args) > 0 && args[0] == "-sharded" {
		start, args = startCluster, args[1:]
	}
	if len(args) == 0 {
		return errors.New("name a command to run, such as: go test ./internal/link")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if _, err := program.Mongo(ctx, "", slog.Default()); err != nil {
		return err
	}
	if _, err := program.Redis(ctx, slog.Default()); err != nil {
		return err
	}

	// The tests run at low priority so that they do not starve mongod of CPU. Package child gives mongod
	// its own session for that, but in a container the scheduler does not share CPU by session.
	cmd := exec.CommandContext(ctx, "nice", append([]string{"-n", "19"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if os.Getenv(testenv.MongoURLVariable) == "" {
		url, stopMongo, failed := start(ctx)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, stopMongo()) }()
		cmd.Env = append(os.Environ(), testenv.MongoURLVariable+"="+url)
	}
	return cmd.Run()
}

func startServer(ctx context.Context) (url string, stop func() error, err error) {
	server, err := testenv.StartMongo(ctx)
	if err != nil {
		return "", nil, err
	}
	return server.URL, server.Stop, nil
}

func startCluster(ctx context.Context) (url string, stop func() error, err error) {
	dir, err := os.MkdirTemp(testenv.FastestTempDir(), "hopline-test-")
	if err != nil {
		return "", nil, fmt.Errorf("make a folder for MongoDB: %w", err)
	}
	shards, err := cluster.StartSharded(ctx, dir)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return shards.URL, func() error {
		shards.Stop()
		return os.RemoveAll(dir)
	}, nil
}
