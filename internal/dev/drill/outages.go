package main

import (
	"net/http"
	"time"

	"hopline/internal/dev/testenv/cluster"
)

func redisKilled(d *drill) {
	d.withoutRedis(d.redisNode.Kill, func() { d.restartNode(d.redisNode) })
}

func redisFrozen(d *drill) {
	d.withoutRedis(func() { d.ok(d.redisNode.Freeze()) }, func() { d.ok(d.redisNode.Thaw()) })
}

// redisWiped stops the worker first, so that tasks with clicks in them are among what is wiped.
func redisWiped(d *drill) {
	d.ok(d.worker.running.Stop())
	d.await("batches wait in Redis", func() bool { return d.redis.LLen(d.ctx, waitingBatches).Val() >= 2 })
	d.ok(d.redis.FlushAll(d.ctx).Err())
	d.start(d.worker)
	d.awaitService()
	d.ok(d.redis.FlushAll(d.ctx).Err())
	d.noteCatchingUp()
}

// redisRestored brings back links that have since been edited, codes that have since been issued
// and batches that have since been counted. One server then restarts, so that it has only Redis
// and MongoDB to go by.
func redisRestored(d *drill) {
	d.ok(d.worker.running.Stop())
	d.await("batches wait in Redis", func() bool { return d.redis.LLen(d.ctx, waitingBatches).Val() >= 2 })
	d.ok(d.redis.Save(d.ctx).Err())
	d.start(d.worker)
	d.awaitCountedThrough(time.Now())
	d.awaitService()
	d.during(redisDB, func() {
		d.redisNode.Kill()
		d.restartNode(d.redisNode)
	})
	d.await("Redis has loaded its file", func() bool {
		loaded := d.redis.InfoMap(d.ctx, "persistence").Item("Persistence", "rdb_last_load_keys_loaded")
		return loaded != "" && loaded != "0"
	})
	d.restart(d.servers[0])
	d.noteCatchingUp()
}

func (d *drill) withoutRedis(fail, repair func()) {
	d.during(redisDB, func() {
		fail()
		d.sleep(outageLength)
		d.awaitService()
		repair()
	})
	d.noteCatchingUp()
}

func mongoKilled(d *drill) {
	d.withoutMongo(d.mongoNode.Kill, func() { d.restartNode(d.mongoNode) })
}

func mongoFrozen(d *drill) {
	d.withoutMongo(func() { d.ok(d.mongoNode.Freeze()) }, func() { d.ok(d.mongoNode.Thaw()) })
}

func bothKilled(d *drill) {
	d.during(redisDB, func() {
		d.withoutMongo(func() {
			d.mongoNode.Kill()
			d.redisNode.Kill()
			d.worker.kill()
			d.ok(d.worker.launch(d.ctx))
			d.await("the worker runs", func() bool { return d.worker.status(d.ctx, "/healthz") == http.StatusOK })
			d.require(d.worker.status(d.ctx, "/readyz") == http.StatusServiceUnavailable, "the worker is ready without MongoDB")
		}, func() {
			d.restartNode(d.redisNode)
			d.restartNode(d.mongoNode)
		})
	})
}

// withoutMongo checks each kind of link while MongoDB is down.
func (d *drill) withoutMongo(fail, repair func()) {
	cached, uncached, capped := d.create(object{}), d.create(object{}), d.create(object{"maxClicks": 1000})
	for _, server := range d.servers {
		for _, e := range []*entry{cached, capped} {
			d.await("a link is cached", func() bool { return d.visit(server, e).decided() })
		}
	}

	var repaired time.Time
	d.during(mongoDB, func() {
		fail()
		refused := d.history.progress().failed
		for _, server := range d.servers {
			d.expect(server, "a cached link", cached, http.StatusFound)
			d.expect(server, "an uncached link", uncached, http.StatusServiceUnavailable)
			d.expect(server, "a capped link", capped, http.StatusServiceUnavailable)
			status, header := d.get(server, "/no-such-code", newsletter)
			d.require(status == http.StatusServiceUnavailable && header.Get("Retry-After") != "",
				"without MongoDB, an unknown code got %d and Retry-After %q", status, header.Get("Retry-After"))
			d.require(server.status(d.ctx, "/readyz") == http.StatusOK, "%s did not stay ready without MongoDB", server.name)
		}
		d.await("the create and the edit under way are refused", func() bool { return d.history.progress().failed >= refused+2 })
		repair()
		repaired = time.Now()
		d.awaitMongo()
	})
	d.note("writes work %s after it is back", seconds(time.Since(repaired)))
	d.noteCatchingUp()
}

func (d *drill) expect(on *process, what string, e *entry, status int) {
	got := d.visit(on, e).status
	d.require(got == status, "without MongoDB, %s got %d from %s, not %d", what, got, on.name, status)
}

// awaitMongo waits until every server reads from MongoDB, and the load's writes get through.
func (d *drill) awaitMongo() {
	from := d.history.progress()
	for _, server := range d.servers {
		d.ask(server, `{ links(first: 1) { nodes { id } } }`, nil, nil)
	}
	d.await("writes get through", func() bool {
		now := d.history.progress()
		return now.created > from.created && now.edited > from.edited
	})
}

func (d *drill) restartNode(n *cluster.Node) {
	if d.ctx.Err() == nil {
		d.ok(n.Start(d.ctx))
	}
}

func (d *drill) noteCatchingUp() {
	repaired := time.Now()
	d.awaitCountedThrough(repaired)
	d.note("statistics catch up in %s", seconds(time.Since(repaired)))
}
