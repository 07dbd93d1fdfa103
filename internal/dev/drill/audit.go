package main

import (
	"time"
)

// audit compares the installation with the history, once the load has stopped.
func (d *drill) audit(r *result) {
	d.awaitLatestVersions()
	d.awaitClicks()
	links, total := d.storedLinks(d.servers[0]), d.workspaceClicks(d.servers[0])

	r.progress, r.mayLose = d.history.progress(), d.mayLose
	r.checkAnswers(d.history)
	if d.ctx.Err() == nil {
		r.checkRecords(d.history, links, total-d.clicksBefore, d.mayLose)
	}
	if d.timed {
		r.faults = append(r.faults, r.delays...)
	}
}

// awaitLatestVersions visits every link on every server. A cache that missed an edit would keep the
// old link for longer than [timeout], so this finds it on a machine of any speed.
func (d *drill) awaitLatestVersions() {
	for _, server := range d.servers {
		for _, e := range d.history.links {
			d.await(server.name+" serves the latest version of "+e.code, func() bool {
				seen := d.visit(server, e)
				return seen.decided() && seen.location == e.latest().url
			})
		}
	}
}

// awaitClicks waits until every click so far is counted, or lost for good. There must be no load.
func (d *drill) awaitClicks() {
	// The statistics do not wait for a stopped server's spool until another has adopted it, so the
	// spools are checked first.
	d.await("the spools are empty", func() bool {
		return len(d.servers[0].spoolFiles())+len(d.servers[1].spoolFiles()) == 0
	})
	d.awaitCountedThrough(time.Now())
}

func (d *drill) awaitCountedThrough(moment time.Time) {
	d.await("the statistics catch up", func() bool {
		var out struct{ Stats struct{ AsOf time.Time } }
		d.ask(d.servers[0], `{ stats { asOf } }`, nil, &out)
		return out.Stats.AsOf.After(moment)
	})
}

func (d *drill) workspaceClicks(on *process) int {
	var out struct{ Stats struct{ Clicks int } }
	d.ask(on, `{ stats { clicks } }`, nil, &out)
	return out.Stats.Clicks
}

// storedLinks returns this run's links by id.
func (d *drill) storedLinks(on *process) map[string]stored {
	const query = `query($tag: String, $after: String) { links(first: 100, after: $after, filter: {tag: $tag}) {
		nodes { id code url clickCount } pageInfo { hasNextPage endCursor } } }`
	links := map[string]stored{}
	for variables := (object{"tag": d.tag}); ; {
		var out struct {
			Links struct {
				Nodes    []stored
				PageInfo struct {
					HasNextPage bool
					EndCursor   string
				}
			}
		}
		d.ask(on, query, variables, &out)
		for _, link := range out.Links.Nodes {
			links[link.ID] = link
		}
		if !out.Links.PageInfo.HasNextPage {
			return links
		}
		variables["after"] = out.Links.PageInfo.EndCursor
	}
}
