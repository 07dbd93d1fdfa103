package main

import (
	"context"
	"sync"
	"time"

	"hopline/internal/dev/harness"
	"hopline/internal/platform/mongodb"
)

const (
	// memoryCap is in megabytes. A server that passes it is killed, as in a container.
	memoryCap = 400
	// ordinaryLimit bounds the second workspace's calls.
	ordinaryLimit = 2 * time.Second
)

// overloaded returns a scenario's script in which one caller asks too much of a server. The server
// runs the jobs too, as it does by default. The usual load goes on in another workspace, and a
// third account signs in and reads.
func overloaded(script func(d *drill, server *process), settings ...string) func(*drill) {
	return func(d *drill) {
		server := d.servers[0]
		d.restart(server, append([]string{"HOPLINE_EMBEDDED_WORKER=true", "HOPLINE_OPEN_SIGNUP=true"}, settings...)...)
		d.ok(d.worker.running.Stop())

		ctx, stop := context.WithCancel(d.ctx)
		var watching sync.WaitGroup
		var peak float64
		var slowest time.Duration
		neighbour := d.signUp(server, "REGISTERED")
		watching.Go(func() { peak = d.capMemory(ctx, server) })
		watching.Go(func() { slowest = d.callAsUsual(ctx, server, neighbour) })
		script(d, server)
		stop()
		watching.Wait()
		d.note("%.0f MB; other calls within %d ms", peak, slowest.Milliseconds())
		d.require(!d.timed || slowest < ordinaryLimit, "another account's call took %s", slowest)

		d.start(d.worker)
		d.restart(server)
	}
}

// capMemory returns the server's peak when ctx ends.
func (d *drill) capMemory(ctx context.Context, server *process) (peak float64) {
	for running := true; running; running = mongodb.Pause(ctx, 100*time.Millisecond) == nil {
		// A script may restart the server, and one that has ended has no figure.
		now, _ := harness.PeakMegabytes(int(server.pid.Load()))
		if peak = max(peak, now); peak > memoryCap {
			d.require(false, "%s took %.0f MB, more than %d", server.name, peak, memoryCap)
			server.kill()
		}
	}
	d.require(peak > 0, "the memory of %s cannot be read: this scenario needs Linux", server.name)
	return peak
}

// callAsUsual does what a person at the dashboard does until ctx ends, and returns the longest wait.
func (d *drill) callAsUsual(ctx context.Context, server *process, as *customer) (slowest time.Duration) {
	calls := []call{
		{query: `mutation($in: SignInInput!) { signIn(input: $in) { userErrors { code message } } }`,
			variables: object{"in": object{"email": as.email, "password": as.password}}},
		{key: as.token, query: `{ links { nodes { shortUrl url clickCount } totalCount } }`},
		{key: as.token, query: `{ stats { clicks referrers { name clicks } } }`},
	}
	for i := 0; mongodb.Pause(ctx, 200*time.Millisecond) == nil; i++ {
		if !server.inService.Load() {
			continue
		}
		got := d.send(server, calls[i%len(calls)])
		slowest = max(slowest, got.took)
		d.require(got.refusal == "" || !d.timed && got.timedOut(), "another account's call was refused: %s", got.refusal)
	}
	return slowest
}
