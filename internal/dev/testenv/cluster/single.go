package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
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
		members, err := s.startSet(ctx, "set", 1)
		if err == nil {
			s.Server, s.URL = members[0], members[0].DirectURL()
		}
		return err
	})
}

// StartRedis starts a Redis that comes back with the data of its last SAVE command, if any.
// The lines of config are added to its configuration.
func StartRedis(ctx context.Context, dir, config string) (*Single, error) {
	s := &Single{group: group{dir: dir}}
	return s, s.build(ctx, "Redis", func(ctx context.Context) (err error) {
		if s.Server, err = s.launchRedis(ctx, rand.Text(), "save \"\"\n"+config); err == nil {
			s.URL = fmt.Sprintf("redis://:%s@%s", s.Server.password, s.Server.Addr)
		}
		return err
	})
}
