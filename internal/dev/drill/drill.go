package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hopline/internal/dev/harness"
	"hopline/internal/platform/mongodb"
)

const (
	// timeout bounds every wait. It is long because a busy machine must not fail a scenario.
	timeout = 2 * time.Minute
	// outageLength is longer than a server waits for a batch of clicks to be stored, so that batches
	// are sent again.
	outageLength = 5 * time.Second
)

// drill is one run of a scenario. The first error ends its context, after which every step
// returns at once, so a script needs no error handling.
type drill struct {
	*installation
	ctx   context.Context
	abort context.CancelCauseFunc
	timed bool

	history *history
	load    *load
	// tag marks this run's links.
	tag string
	// clicksBefore is the workspace's total at the start, and mayLose how many clicks the scenario is
	// allowed to lose.
	clicksBefore, mayLose int
	notes                 []string
}

func (s scenario) perform(ctx context.Context, in *installation, timed bool) result {
	d := &drill{installation: in, timed: timed, history: &history{}, tag: fmt.Sprintf("%s-%d", s.name, time.Now().Unix())}
	d.ctx, d.abort = context.WithCancelCause(ctx)
	defer d.abort(nil)

	d.clicksBefore = d.workspaceClicks(d.servers[0])
	d.load = startLoad(d)
	d.awaitService()
	s.script(d)
	d.awaitService()
	d.load.stop()

	r := result{scenario: s}
	d.audit(&r)
	d.searchFiles()
	if err := context.Cause(d.ctx); err != nil {
		r.faults = append(r.faults, err.Error())
	}
	r.notes = strings.Join(d.notes, "; ")
	return r
}

// ok ends the run if err is not nil, and reports whether the run goes on.
func (d *drill) ok(err error) bool {
	if err != nil {
		d.abort(err)
	}
	return d.ctx.Err() == nil
}

func (d *drill) require(holds bool, format string, args ...any) {
	if !holds {
		d.abort(fmt.Errorf(format, args...))
	}
}

func (d *drill) note(format string, args ...any) {
	if d.ctx.Err() == nil {
		d.notes = append(d.notes, fmt.Sprintf(format, args...))
	}
}

func (d *drill) await(what string, holds func() bool) {
	if d.ctx.Err() == nil {
		d.ok(harness.Await(d.ctx, timeout, what, func() (bool, error) { return holds(), nil }))
	}
}

// sleep waits while the load goes on.
func (d *drill) sleep(length time.Duration) { d.ok(mongodb.Pause(d.ctx, length)) }

// awaitService waits until links have been made, edited and visited since it was called.
func (d *drill) awaitService() {
	from := d.history.progress()
	d.await("links are made, edited and visited", func() bool {
		now := d.history.progress()
		return now.created >= from.created+8 && now.edited >= from.edited+8 && now.served >= from.served+150
	})
}

// during records in the history that a component is down for as long as script runs.
func (d *drill) during(down component, script func()) {
	defer d.history.beginOutage(down)()
	script()
}

// start starts a process, and waits until it is ready.
func (d *drill) start(p *process, settings ...string) {
	if d.ctx.Err() == nil && d.ok(p.launch(d.ctx, settings...)) {
		d.ok(p.awaitReady(d.ctx))
	}
}

func (d *drill) call(on *process, query string, variables object, out any) error {
	ctx, cancel := context.WithTimeout(d.ctx, timeout)
	defer cancel()
	_, err := harness.Call(ctx, on.address, d.key, query, variables, out)
	return err
}

// ask repeats a call while the server is unavailable. Any other error ends the run.
func (d *drill) ask(on *process, query string, variables object, out any) {
	d.await(on.name+" answers "+query, func() bool {
		err := d.call(on, query, variables, out)
		d.require(err == nil || unavailable(err), "%v", err)
		return err == nil
	})
}
