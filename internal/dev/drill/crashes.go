package main

import (
	"syscall"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/link/shortcode"
)

// asynq's lists of the click tasks.
const (
	waitingBatches = "asynq:{" + click.JobName + "}:pending"
	runningBatches = "asynq:{" + click.JobName + "}:active"
)

func noWorker(d *drill) {
	d.worker.kill()
	d.ok(d.redis.Del(d.ctx, shortcode.PoolKey).Err())
	d.sleep(outageLength)
	d.awaitService()
	d.start(d.worker)
	d.noteCatchingUp()
}

func workerKilledMidBatch(d *drill) {
	// A worker that was killed earlier may have left a task in the list. New ones go in front.
	left := d.redis.LIndex(d.ctx, runningBatches, 0).Val()
	d.killWorkerWhile("it runs a batch", func() bool {
		newest := d.redis.LIndex(d.ctx, runningBatches, 0).Val()
		return newest != "" && newest != left
	})
}

func workerKilledMidFold(d *drill) {
	d.killWorkerWhile("it folds", func() bool {
		unfinished := bson.M{"done": false, "batches.0": bson.M{"$exists": true}}
		return d.db.Collection("click_fold").FindOne(d.ctx, unfinished).Err() == nil
	})
}

// killWorkerWhile freezes the worker to make sure of what it is doing, and only then kills it.
func (d *drill) killWorkerWhile(what string, busy func() bool) {
	d.await("the worker is caught while "+what, func() bool {
		for began := time.Now(); time.Since(began) < time.Second && d.ctx.Err() == nil; d.sleep(time.Millisecond) {
			if !busy() {
				continue
			}
			d.ok(d.worker.running.Signal(syscall.SIGSTOP))
			d.sleep(100 * time.Millisecond) // The stores finish what it had sent.
			if busy() {
				return true
			}
			d.ok(d.worker.running.Signal(syscall.SIGCONT))
		}
		return false
	})
	d.worker.kill()
	d.start(d.worker)
	d.noteCatchingUp()
}

// serverKilled stops the worker first, so that the server dies with batches in its spool.
func serverKilled(d *drill) {
	d.killWithBacklog(func([]string) {})
}

// killWithBacklog kills a server, passes its spool files to tamper, and starts it again.
func (d *drill) killWithBacklog(tamper func(files []string)) {
	server := d.servers[0]
	d.ok(d.worker.running.Stop())
	d.await("the spool has a backlog", func() bool { return len(server.spoolFiles()) > batchesInFlight })
	d.awaitService()
	d.during(component(server.name), func() {
		spooled := d.metric(server, "hopline_clicks_recorded_total")
		killed := time.Now()
		server.kill()
		d.await("the load balancer notices", func() bool { return !server.inService.Load() })
		d.awaitService()

		if d.timed {
			d.mayLose += countBetween(d.history.servedBy(server.name), killed.Add(-killLoss), time.Now())
		} else {
			// However late it flushes, what it had spooled must survive.
			d.mayLose += max(0, int(server.served.Load())-spooled)
		}
		if d.ctx.Err() == nil {
			tamper(server.spoolFiles())
		}
		d.start(server)
	})
	d.start(d.worker)
	d.noteCatchingUp()
}

func countBetween(times []time.Time, from, to time.Time) (n int) {
	for _, t := range times {
		if !t.Before(from) && !t.After(to) {
			n++
		}
	}
	return n
}

// rollingRestart records no outage in the history, so no request may fail and no click be lost.
func rollingRestart(d *drill) {
	for _, server := range d.servers {
		d.restart(server)
		d.awaitService()
	}
}

// restart stops a server cleanly, and returns once it is in service again.
func (d *drill) restart(server *process, settings ...string) {
	script := func() {
		d.ok(server.running.Stop())
		d.require(len(server.spoolFiles()) == 0, "%s left clicks in its spool on a clean stop", server.name)
		d.start(server, settings...)
		d.await(server.name+" is in service", server.inService.Load)
	}
	if d.timed {
		script()
	} else {
		// On a busy machine the load balancer may notice later than the drain allows for.
		d.during(component(server.name), script)
	}
}
