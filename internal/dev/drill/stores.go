package main

import (
	"context"

	"github.com/redis/go-redis/v9"

	"hopline/internal/dev/testenv/cluster"
)

// topology is the shape of an installation's stores.
type topology int

const (
	// single is one MongoDB and one Redis. Each of the others replaces one of the two.
	single topology = iota
	replicated
	withSentinel
	sharded
)

// stores has the fields that its topology calls for.
type stores struct {
	mongoURL, redisURL   string
	mongoNode, redisNode *cluster.Node

	replicas  *cluster.ReplicaSet
	sentinels *cluster.Sentinels
	shards    *cluster.Sharded
}

func (in *installation) startMongo(ctx context.Context) (err error) {
	switch in.topology {
	case replicated:
		in.replicas, err = cluster.StartReplicaSet(ctx, in.dir)
		in.mongoURL = in.replicas.URL
		in.onClose(in.replicas.Stop)
	case sharded:
		in.shards, err = cluster.StartSharded(ctx, in.dir)
		in.mongoURL = in.shards.URL
		in.onClose(in.shards.Stop)
	default:
		var one *cluster.Single
		one, err = cluster.StartMongo(ctx, in.dir)
		in.mongoURL, in.mongoNode = one.URL, one.Server
		in.onClose(one.Stop)
	}
	return err
}

func (in *installation) startRedis(ctx context.Context) (err error) {
	if in.topology == withSentinel {
		in.sentinels, err = cluster.StartSentinels(ctx, in.dir)
		in.redisURL = in.sentinels.URL
		in.onClose(in.sentinels.Stop)
		return err
	}
	one, err := cluster.StartRedis(ctx, in.dir, cluster.RedisLimits)
	if err != nil {
		return err
	}
	in.redisURL, in.redisNode = one.URL, one.Server
	in.onClose(one.Stop)
	in.redis = redis.NewClient(one.Server.RedisOptions())
	in.onClose(func() { _ = in.redis.Close() })
	return nil
}
