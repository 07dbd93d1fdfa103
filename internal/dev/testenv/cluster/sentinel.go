package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/redis/go-redis/v9"

	"hopline/internal/ops/embedded/program"
)

const (
	masterName = "hopline"
	// RedisLimits is the configuration of a Redis that evicts as a production one does.
	RedisLimits       = "maxmemory 256mb\nmaxmemory-policy volatile-lru\n"
	replicationConfig = "masterauth %s\nsave \"\"\nrepl-diskless-sync-delay 0\n" + RedisLimits
	// The sentinels give up on a primary after 1 s, where Redis's default is 30.
	sentinelConfig = `sentinel monitor hopline 127.0.0.1 %d 2
sentinel auth-pass hopline %s
sentinel down-after-milliseconds hopline 1000
sentinel failover-timeout hopline 4000
`
)

// Sentinels is a Redis primary, its replica, and three sentinels that watch them.
type Sentinels struct {
	group
	// URL is a value for HOPLINE_REDIS_URL.
	URL string
	// Servers begins with the first primary.
	Servers   []*Node
	Sentinels []*Node

	password string
}

// StartSentinels returns once the group is able to fail over.
func StartSentinels(ctx context.Context, dir string) (*Sentinels, error) {
	s := &Sentinels{group: group{dir: dir}, password: rand.Text()}
	return s, s.build(ctx, "a Sentinel group", s.start)
}

// Primary returns the server that the sentinels report as primary. Until they notice a failure, it may be dead.
func (s *Sentinels) Primary(ctx context.Context) (*Node, error) {
	for _, sentinel := range s.Sentinels {
		client := redis.NewSentinelClient(sentinel.RedisOptions())
		addr, err := client.GetMasterAddrByName(ctx, masterName).Result()
		_ = client.Close()
		for _, server := range s.Servers {
			if err == nil && server.Addr == net.JoinHostPort(addr[0], addr[1]) {
				return server, nil
			}
		}
	}
	return nil, errNoPrimary
}

func (s *Sentinels) start(ctx context.Context) error {
	config := fmt.Sprintf(replicationConfig, s.password)
	primary, err := s.launchRedis(ctx, s.password, config)
	if err != nil {
		return err
	}
	replica, err := s.launchRedis(ctx, s.password, config+fmt.Sprintf("replicaof 127.0.0.1 %d\n", primary.port))
	if err != nil {
		return err
	}
	s.Servers = []*Node{primary, replica}
	// A sentinel that misses the replica at its start looks again only after 10 s.
	client := redis.NewClient(replica.RedisOptions())
	defer client.Close()
	err = replica.await(ctx, func(ctx context.Context) error {
		info := client.InfoMap(ctx, "replication")
		return errorUnless(info.Item("Replication", "master_link_status") == "up", "the replica has not caught up", info.Err())
	})
	if err != nil {
		return err
	}

	query := url.Values{"master_name": {masterName}, "password": {s.password}}
	for i := range 3 {
		sentinel, err := s.launchRedis(ctx, s.password, fmt.Sprintf(sentinelConfig, primary.port, s.password), "--sentinel")
		if err != nil {
			return err
		}
		s.Sentinels = append(s.Sentinels, sentinel)
		if i > 0 {
			query.Add("addr", sentinel.Addr)
		}
	}
	s.URL = fmt.Sprintf("redis://:%s@%s?%s", s.password, s.Sentinels[0].Addr, query.Encode())
	return s.awaitQuorum(ctx)
}

func (s *Sentinels) awaitQuorum(ctx context.Context) error {
	for _, sentinel := range s.Sentinels {
		client := redis.NewSentinelClient(sentinel.RedisOptions())
		err := sentinel.await(ctx, func(ctx context.Context) error {
			state, err := client.Master(ctx, masterName).Result()
			return errorUnless(state["num-slaves"] == "1" && state["num-other-sentinels"] == "2", "the sentinels have not discovered each other", err)
		})
		if err := errors.Join(err, client.Close()); err != nil {
			return err
		}
	}
	return nil
}

var redisProgram = sync.OnceValues(func() (program.Program, error) {
	return program.Redis(context.Background(), slog.Default())
})

// launchRedis gives the server a file of its own, in which Sentinel records its role for a restart.
func (g *group) launchRedis(ctx context.Context, password, config string, args ...string) (*Node, error) {
	found, err := redisProgram()
	if err != nil {
		return nil, err
	}
	n, err := g.add("redis-server", found.Path)
	if err != nil {
		return nil, err
	}
	n.password, n.spec.Args = password, append([]string{"redis.conf"}, args...)
	text := fmt.Appendf(nil, "bind 127.0.0.1\nport %d\nrequirepass %s\n%s", n.port, password, config)
	if err := os.WriteFile(filepath.Join(n.spec.Dir, "redis.conf"), text, 0o600); err != nil {
		return nil, err
	}
	return n, n.Start(ctx)
}

// RedisOptions returns the options of a client of this Redis, which honours context deadlines.
func (n *Node) RedisOptions() *redis.Options {
	return &redis.Options{Addr: n.Addr, Password: n.password, ContextTimeoutEnabled: true}
}

func errorUnless(holds bool, message string, err error) error {
	if err == nil && !holds {
		return errors.New(message)
	}
	return err
}
