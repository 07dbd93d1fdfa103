// Package cluster starts throwaway groups of real MongoDB and Redis servers, for tests and drills
// of failover and sharding.
//
// The servers listen on loopback, keep small caches, and do not outlive the process that started
// them. Each group writes under a folder that the caller gives and removes. MongoDB asks for no
// password here.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/ops/embedded/child"
)

// startTimeout bounds the start of a group. It is long because a busy machine must not fail a test.
const startTimeout = 2 * time.Minute

// Node is one server of a group. Use it from one goroutine at a time.
type Node struct {
	// Addr stays the same through Kill and Start.
	Addr string

	spec    child.Spec
	port    int
	process *child.Process
	// password is set for a Redis. It keeps out the clients of an earlier server on the same port.
	password string
}

// Kill ends the server as kill -9 does, and waits until it is gone.
func (n *Node) Kill() {
	if n.process != nil {
		n.process.Kill()
		n.process = nil
	}
}

// Start starts a killed server again with its files, and returns once it listens. A Redis has
// then loaded its data too.
func (n *Node) Start(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if n.process, err = child.Start(ctx, n.spec); err != nil {
		return err
	}
	if n.password == "" {
		return n.await(ctx, func(context.Context) error { return nil })
	}
	client := redis.NewClient(n.RedisOptions())
	defer client.Close()
	return n.await(ctx, func(ctx context.Context) error { return client.Ping(ctx).Err() })
}

// Freeze suspends a running server: connections stay open, but nothing is answered.
func (n *Node) Freeze() error { return n.process.Signal(syscall.SIGSTOP) }

// Thaw resumes a frozen server.
func (n *Node) Thaw() error { return n.process.Signal(syscall.SIGCONT) }

// await calls ready until it returns nil, or the server ends.
func (n *Node) await(ctx context.Context, ready func(context.Context) error) error {
	return n.process.Await(ctx, n.port, ready)
}

// group is a set of servers that are stopped together.
type group struct {
	dir   string
	nodes []*Node
}

// Stop kills every server of the group.
func (g *group) Stop() {
	for _, n := range g.nodes {
		n.Kill()
	}
}

// add gives a server its folder and port. It does not start it.
func (g *group) add(name, path string) (*Node, error) {
	port, err := child.FreePort()
	if err != nil {
		return nil, err
	}
	n := &Node{Addr: child.Address(port), port: port, spec: child.Spec{
		Name: name, Path: path, Dir: filepath.Join(g.dir, fmt.Sprintf("%s-%d", name, port)),
	}}
	g.nodes = append(g.nodes, n)
	return n, os.MkdirAll(n.spec.Dir, 0o700)
}

// build runs start within startTimeout, and stops what it started if it fails.
func (g *group) build(ctx context.Context, what string, start func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := start(ctx); err != nil {
		g.Stop()
		return fmt.Errorf("start %s: %w", what, err)
	}
	return nil
}

var errNoPrimary = errors.New("the group has no primary")
