package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv/cluster"
	"hopline/internal/platform/mongodb"
)

func primaryLost(d *drill) {
	primary, err := d.replicas.Primary(d.ctx)
	if !d.ok(err) {
		return
	}
	killed := time.Now()
	d.during(mongoDB, func() {
		primary.Kill()
		d.awaitPrimary(d.replicas.Primary, primary)
		d.awaitMongo()
	})
	d.note("writes work %s after the kill", seconds(time.Since(killed)))
	d.noteCatchingUp()
	d.restartNode(primary)
}

func sentinelFailover(d *drill) {
	primary, err := d.sentinels.Primary(d.ctx)
	if !d.ok(err) {
		return
	}
	killed := time.Now()
	d.during(redisDB, func() {
		primary.Kill()
		d.awaitPrimary(d.sentinels.Primary, primary)
		d.note("a new master after %s", seconds(time.Since(killed)))
		// Clicks pass through Redis, so this shows that every process has found the new one.
		d.noteCatchingUp()
		// The old master comes back still configured as the master.
		d.restartNode(primary)
		d.awaitService()
	})
}

func (d *drill) awaitPrimary(current func(context.Context) (*cluster.Node, error), lost *cluster.Node) {
	d.await("another server takes over", func() bool {
		primary, err := current(d.ctx)
		return err == nil && primary != lost
	})
}

func shardLost(d *drill) {
	d.requireOneShardPerLookup()
	shard := d.shards.Shards[1]
	var repaired time.Time
	d.during(mongoDB, func() {
		shard.Kill()
		d.sleep(outageLength)
		d.restartNode(shard)
		repaired = time.Now()
		d.awaitMongo()
		// Some writes never needed the shard.
		d.awaitService()
	})
	d.awaitCountedThrough(repaired)
	d.note("statistics catch up %s after the shard is back", seconds(time.Since(repaired)))
}

// requireOneShardPerLookup has each shard's profiler say which lookups reached it. The load stops
// meanwhile, since lookups that arrive together share a query.
func (d *drill) requireOneShardPerLookup() {
	d.load.stop()
	links := make([]*entry, 24)
	for i := range links {
		links[i] = d.create(object{})
	}
	var profiles []func() []byte
	for _, shard := range d.shards.Shards {
		profiles = append(profiles, d.profile(shard))
	}
	for _, e := range links {
		d.await("a link is looked up", func() bool { return d.visit(d.servers[0], e).decided() })
	}
	first, second := profiles[0](), profiles[1]()
	if d.ctx.Err() != nil {
		return
	}
	onFirst := 0
	for _, e := range links {
		key := []byte(" " + e.code + "\x00")
		d.require(bytes.Contains(first, key) != bytes.Contains(second, key), "the lookup of %s did not reach exactly one shard", e.code)
		if bytes.Contains(first, key) {
			onFirst++
		}
	}
	d.require(onFirst > 0 && onFirst < len(links), "every lookup reached the same shard")
	d.note("%d lookups reach one shard each", len(links))
	d.load = startLoad(d)
}

// profile records a shard's queries for links, until the function that it returns gives them.
func (d *drill) profile(shard *cluster.Node) (finish func() []byte) {
	db, err := mongodb.Connect(shard.DirectURL())
	if !d.ok(err) {
		return func() []byte { return nil }
	}
	d.ok(db.RunCommand(d.ctx, bson.D{
		{Key: "profile", Value: 1},
		{Key: "filter", Value: bson.M{"command.find": "links", "command.filter._id": bson.M{"$exists": true}}},
	}).Err())
	return func() (queries []byte) {
		d.ok(db.RunCommand(d.ctx, bson.D{{Key: "profile", Value: 0}, {Key: "filter", Value: "unset"}}).Err())
		d.ok(mongodb.Each(d.ctx, db.Collection("system.profile"), bson.M{}, func(query *bson.Raw) error {
			queries = append(queries, *query...)
			return nil
		}))
		d.ok(db.Client().Disconnect(d.ctx))
		return queries
	}
}

// endToEndTests runs the server's tests on the cluster, with no load beside them.
func endToEndTests(d *drill) {
	d.load.stop()
	began := time.Now()
	tests := exec.CommandContext(d.ctx, "go", "test", "-count=1", "-timeout=1h", "./server")
	tests.Env = append(os.Environ(), "HOPLINE_TEST_MONGO_URL="+d.mongoURL)
	tests.Stdout, tests.Stderr = os.Stderr, os.Stderr
	// go test passes no signal on to the test program, so the two are ended as a group.
	tests.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	tests.Cancel = func() error { return syscall.Kill(-tests.Process.Pid, syscall.SIGKILL) }
	err := tests.Run()
	d.require(err == nil, "the end-to-end tests: %v", err)
	d.note("they pass in %s", time.Since(began).Round(time.Second))
	d.load = startLoad(d)
}
