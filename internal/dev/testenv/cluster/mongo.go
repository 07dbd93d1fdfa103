package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/ops/embedded/program"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// ReplicaSet is three MongoDB members with MongoDB's own election settings.
type ReplicaSet struct {
	group
	// URL names every member and no database.
	URL     string
	Members []*Node
}

// StartReplicaSet returns once a majority acknowledges writes.
func StartReplicaSet(ctx context.Context, dir string) (*ReplicaSet, error) {
	s := &ReplicaSet{group: group{dir: dir}}
	return s, s.build(ctx, "a replica set", func(ctx context.Context) (err error) {
		if s.Members, err = s.startSet(ctx, "set", 3); err != nil {
			return err
		}
		s.URL = "mongodb://" + hosts(s.Members) + "/?replicaSet=set"
		for _, member := range s.Members {
			if err := member.awaitState(ctx, func(h hello) bool { return h.Primary || h.Secondary }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Primary returns the member that takes writes now, or an error during an election.
func (s *ReplicaSet) Primary(ctx context.Context) (*Node, error) {
	for _, member := range s.Members {
		var h hello
		if member.process != nil && member.command(ctx, bson.D{{Key: "hello", Value: 1}}, &h) == nil && h.Primary {
			return member, nil
		}
	}
	return nil, errNoPrimary
}

// Sharded is a router and two shards of one member each. The first shard is also the config server.
type Sharded struct {
	group
	// URL names the router and no database.
	URL    string
	Router *Node
	Shards []*Node
}

// StartSharded returns once both shards have joined. It needs a mongos beside the mongod.
func StartSharded(ctx context.Context, dir string) (*Sharded, error) {
	s := &Sharded{group: group{dir: dir}}
	return s, s.build(ctx, "a sharded cluster", s.start)
}

func (s *Sharded) start(ctx context.Context) (err error) {
	for _, shard := range []struct{ name, role string }{{"first", "--configsvr"}, {"second", "--shardsvr"}} {
		// Dropped collections keep their files open for the length of the snapshot window.
		members, err := s.startSet(ctx, shard.name, 1, shard.role, "--setParameter", "minSnapshotHistoryWindowInSeconds=30")
		if err != nil {
			return err
		}
		s.Shards = append(s.Shards, members...)
	}
	if s.Router, err = s.add("mongos", filepath.Join(filepath.Dir(s.Shards[0].spec.Path), "mongos")); err != nil {
		return err
	}
	s.Router.spec.Args = append(s.Router.mongoArgs(), "--configdb", "first/"+s.Shards[0].Addr)
	if err := s.Router.Start(ctx); err != nil {
		return err
	}
	s.URL = "mongodb://" + s.Router.Addr + "/"
	for _, join := range []bson.D{
		{{Key: "transitionFromDedicatedConfigServer", Value: 1}},
		{{Key: "addShard", Value: "second/" + s.Shards[1].Addr}},
	} {
		if err := s.Router.await(ctx, func(ctx context.Context) error { return s.Router.command(ctx, join, &bson.M{}) }); err != nil {
			return err
		}
	}
	return nil
}

// startSet returns once the first member is the primary.
func (g *group) startSet(ctx context.Context, name string, size int, args ...string) ([]*Node, error) {
	mongod, err := program.Mongo(ctx, "", slog.Default())
	if err != nil {
		return nil, err
	}
	nodes, members := make([]*Node, size), make(bson.A, size)
	for i := range nodes {
		n, err := g.add("mongod", mongod.Path)
		if err != nil {
			return nil, err
		}
		n.spec.Args = slices.Concat(n.mongoArgs(), args,
			[]string{"--dbpath", ".", "--replSet", name, "--wiredTigerCacheSizeGB", "0.25", "--oplogSize", "128"})
		if err := n.Start(ctx); err != nil {
			return nil, err
		}
		nodes[i], members[i] = n, bson.M{"_id": i, "host": n.Addr}
	}
	// A set of one elects itself at once, where a larger one first waits out the election timeout.
	first := nodes[0]
	config := bson.M{"_id": name, "version": 1, "members": members[:1], "configsvr": slices.Contains(args, "--configsvr")}
	err = first.await(ctx, func(ctx context.Context) error {
		return first.command(ctx, bson.D{{Key: "replSetInitiate", Value: config}}, &bson.M{})
	})
	if err == nil {
		err = first.awaitState(ctx, func(h hello) bool { return h.Primary })
	}
	if err != nil || size == 1 {
		return nodes, err
	}
	// With chaining, one secondary may replicate from the other. Freezing that one would then stall
	// both, and no write would reach a majority.
	config["members"], config["settings"] = members, bson.M{"chainingAllowed": false}
	return nodes, first.command(ctx, bson.D{{Key: "replSetReconfig", Value: config}, {Key: "force", Value: true}}, &bson.M{})
}

func (n *Node) mongoArgs() []string {
	return []string{
		"--bind_ip", "127.0.0.1", "--port", strconv.Itoa(n.port), "--nounixsocket", "--quiet",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
	}
}

// DirectURL returns the URL of this MongoDB server alone, with no database.
func (n *Node) DirectURL() string { return "mongodb://" + n.Addr + "/?directConnection=true" }

type hello struct {
	Primary   bool `bson:"isWritablePrimary"`
	Secondary bool `bson:"secondary"`
}

func (n *Node) awaitState(ctx context.Context, wanted func(hello) bool) error {
	return n.await(ctx, func(ctx context.Context) error {
		var h hello
		if err := n.command(ctx, bson.D{{Key: "hello", Value: 1}}, &h); err != nil || wanted(h) {
			return err
		}
		time.Sleep(100 * time.Millisecond) // Each attempt opens a new client, which costs the server CPU.
		return fmt.Errorf("%s has not reached its state in the replica set", n.Addr)
	})
}

func (n *Node) command(ctx context.Context, command bson.D, reply any) error {
	client, err := mongodb.NewClient(options.Client().ApplyURI(n.DirectURL()))
	if err != nil {
		return err
	}
	defer func() { _ = client.Disconnect(ctx) }() // It only ends sessions, which expire anyway.
	err = client.Database("admin").RunCommand(ctx, command).Decode(reply)
	return fault.Wrap(err, "%s on %s", command[0].Key, n.Addr)
}

func hosts(nodes []*Node) string {
	addrs := sliceutil.Map(nodes, func(n *Node) string { return n.Addr })
	return strings.Join(addrs, ",")
}
