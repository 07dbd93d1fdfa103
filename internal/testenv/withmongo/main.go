// Command withmongo runs a command with one throwaway MongoDB for all its tests to share:
//
//	go run ./internal/testenv/withmongo go test ./...
//
// It first installs MongoDB and Redis if they are missing, so that no test's deadline covers that.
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

	"hopline/internal/local/program"
	"hopline/internal/testenv"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withmongo:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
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

	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if os.Getenv(testenv.MongoURLVariable) == "" {
		var server *testenv.MongoServer
		if server, err = testenv.StartMongo(ctx); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		cmd.Env = append(os.Environ(), testenv.MongoURLVariable+"="+server.URL)
	}
	return cmd.Run()
}
