package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"hopline/internal/dev/harness"
)

// backupRestored takes a backup under load, restores it into a second installation, and compares
// that with the history.
func backupRestored(d *drill) {
	// The load leaves this link alone, so the copy's figures for it must be the very same.
	still := d.create(object{})
	for i := range 200 {
		d.visitFrom(d.anyServer(), still, fmt.Sprintf("https://news%d.example.com/", i%7))
	}
	d.awaitCountedThrough(time.Now())
	fewest := d.workspaceClicks(d.servers[0])
	file, began := filepath.Join(d.dir, d.tag+".backup"), time.Now()
	d.command(d.servers[0], "backup", file)
	ended := time.Now()
	d.awaitCountedThrough(ended)
	most := d.workspaceClicks(d.servers[0])
	// A new process takes a new block of COMPACT codes, of which the backup knows nothing.
	d.restart(d.servers[0])
	d.awaitService()

	restored, err := d.newProcess("restored", "hopline", "HOPLINE_EMBEDDED_WORKER=true",
		"HOPLINE_MONGO_URL="+harness.WithPath(d.mongoURL, d.tag), "HOPLINE_REDIS_URL="+harness.WithPath(d.redisURL, "1"))
	if !d.ok(err) {
		return
	}
	defer restored.kill()
	d.load.stop()
	d.command(restored, "restore", file)
	d.start(restored)

	want, got := d.statistics(d.servers[0], still), d.statistics(restored, still)
	d.require(bytes.Equal(want, got), "the restored statistics are %s, not %s", got, want)
	total := d.workspaceClicks(restored)
	d.require(fewest <= total && total <= most, "the restored workspace has %d clicks, not %d to %d", total, fewest, most)
	links := d.requireSameLinks(restored, began, ended)
	d.requireFreshCodes(restored)
	d.note("backup takes %s; this run's %d links and the statistics match; no later code is issued again", seconds(ended.Sub(began)), links)
	restored.kill()
	d.load = startLoad(d)
}

// command runs one of hopline's commands with a process's settings.
func (d *drill) command(as *process, args ...string) {
	cmd := exec.CommandContext(d.ctx, as.program, args...)
	cmd.Env = append(os.Environ(), as.settings...)
	output, err := cmd.CombinedOutput()
	d.require(err == nil, "hopline %s: %v: %s", args[0], err, output)
}

func (d *drill) statistics(on *process, of *entry) (figures json.RawMessage) {
	const query = `query($id: ID) { link(id: $id) { clickCount firstClickedAt lastClickedAt
		stats { clicks uniqueVisitors referrers { name clicks } browsers { name clicks } } } }`
	if d.ctx.Err() != nil {
		return nil
	}
	d.ask(on, query, object{"id": of.id}, &figures)
	var out struct{ Link stored }
	d.require(json.Unmarshal(figures, &out) == nil && out.Link.ClickCount > 0, "%s has no clicks to compare", on.name)
	return figures
}

// requireSameLinks checks that each link made before the backup is served as it was at some
// moment of the backup.
func (d *drill) requireSameLinks(restored *process, began, ended time.Time) (checked int) {
	for _, e := range d.history.links {
		if e.versions[0].acknowledged.After(began) {
			continue
		}
		var seen visit
		d.await("the restored server answers", func() bool {
			status, header := d.get(restored, "/"+e.code, newsletter)
			seen = visit{status: status, location: header.Get("Location")}
			return status != http.StatusServiceUnavailable
		})
		d.require(seen.decided() && slices.Contains(e.urlsBetween(began, ended), seen.location),
			"after the restore, %s gets %d %q", e.code, seen.status, seen.location)
		checked++
	}
	return checked
}

// urlsBetween returns the destinations that the link may have had in a span of time.
func (e *entry) urlsBetween(from, to time.Time) (urls []string) {
	for _, v := range e.versions {
		if !v.acknowledged.IsZero() && v.acknowledged.Before(from) {
			urls = nil
		}
		if !v.sent.After(to) {
			urls = append(urls, v.url)
		}
	}
	return urls
}

// requireFreshCodes makes more links than a server's block of COMPACT codes holds.
func (d *drill) requireFreshCodes(restored *process) {
	const mutation = `mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { results { link { code } } } }`
	issued := map[string]bool{}
	for _, e := range d.history.links {
		issued[e.code] = true
	}
	for _, style := range []string{"RANDOM", "COMPACT", "COMPACT"} {
		inputs := make([]object, 1000)
		for i := range inputs {
			inputs[i] = object{"url": fmt.Sprintf("https://%s/restored/%d", destinationHost, i), "codeStyle": style}
		}
		var out struct {
			CreateLinks struct {
				Results []struct{ Link struct{ Code string } }
			}
		}
		d.ask(restored, mutation, object{"inputs": inputs}, &out)
		for _, created := range out.CreateLinks.Results {
			d.require(created.Link.Code != "" && !issued[created.Link.Code], "after the restore, a %s link got the code %q", style, created.Link.Code)
		}
	}
}
