package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"

	"hopline/internal/ops/embedded/program"
)

// Single is one server. Unlike an embedded store, it stays down when it is killed.
type Single struct {
	group
	URL    string
	Server *Node
}

// StartMongo starts a replica set of one member.
func StartMongo(ctx context.Context, dir string) (*Single, error) {
	s := &Single{group: group{dir: dir}}
	return s, s.build(ctx, "MongoDB", func(ctx context.Context) error {
		found, err := program.Mongo(ctx, "", slog.Default())
		if err != nil {
			return err
		}
		members, err := s.startSet(ctx, found.Path, "set", 1)
		if err == nil {
			s.Server, s.URL = members[0], members[0].DirectURL()
		}
		return err
	})
}

// StartRedis starts a Redis that comes back with the data of its last SAVE command, if any.
func StartRedis(ctx context.Context, dir string) (*Single, error) {
	s := &Single{group: group{dir: dir}}
	return s, s.build(ctx, "Redis", func(ctx context.Context) error {
		found, err := program.Redis(ctx, slog.Default())
		if err != nil {
			return err
		}
		if s.Server, err = s.add("redis-server", found.Path); err != nil {
			return err
		}
		password := rand.Text()
		s.URL = fmt.Sprintf("redis://:%s@%s", password, s.Server.Addr)
		return s.Server.startRedis(ctx, password, fmt.Sprintf(redisConfig, password))
	})
}
