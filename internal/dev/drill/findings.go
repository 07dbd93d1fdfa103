package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hopline/internal/dev/harness"
)

// The promises of speed.
const (
	staleLimit             = time.Second
	staleLimitWithoutRedis = 10 * time.Second
	redirectWithoutRedis   = 100 * time.Millisecond
	redirectLimit          = time.Second
	refusalLimit           = 5 * time.Second
	// killLoss is how far back a killed server may lose clicks.
	killLoss = 100 * time.Millisecond
)

// findings is the result of checking a history once its load has stopped.
type findings struct {
	// faults are wrong on any machine. delays are missed time limits, which a busy machine can cause.
	faults, delays []string

	unserved, lost, twice            int
	slowest, stalest, slowestRefusal time.Duration
}

func (v *findings) fault(format string, args ...any) {
	v.faults = append(v.faults, fmt.Sprintf(format, args...))
}

func (v *findings) delay(at time.Time, format string, args ...any) {
	v.delays = append(v.delays, at.Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

// checkAnswers checks every answer in the history against the promises.
func (v *findings) checkAnswers(l *history) {
	for _, seen := range l.visits {
		v.checkVisit(l, seen)
	}
	for _, f := range l.failures {
		v.checkFailure(l, f)
	}
}

func (v *findings) checkVisit(l *history, seen visit) {
	_, noServer := l.outageOf(component(seen.server), seen.start, seen.end)
	_, noMongo := l.outageOf(mongoDB, seen.start, seen.end)
	_, noRedis := l.outageOf(redisDB, seen.start, seen.end)
	code := seen.link.code

	switch seen.status {
	case http.StatusFound, http.StatusGone:
		v.checkDestination(l, seen)
	case http.StatusServiceUnavailable, 0:
		v.unserved++
		if !noServer && (!noMongo || seen.status == 0) {
			v.delay(seen.start, "%s gave status %d for %s, though it had MongoDB", seen.server, seen.status, code)
		}
	default:
		v.fault("%s answered %d for the acknowledged link %s", seen.server, seen.status, code)
	}

	took, limit := seen.end.Sub(seen.start), redirectLimit
	if noRedis && !noMongo {
		limit = redirectWithoutRedis
	}
	if v.slowest = max(v.slowest, took); took > limit {
		v.delay(seen.start, "%s took %s over %s, more than %s", seen.server, took, code, limit)
	}
}

func (v *findings) checkDestination(l *history, seen visit) {
	versions := seen.link.versions
	i := slices.IndexFunc(versions, func(version version) bool { return version.url == seen.location })
	if i < 0 || versions[i].sent.After(seen.end) {
		v.fault("%s answered %d %q for %s, which is wrong", seen.server, seen.status, seen.location, seen.link.code)
		return
	}
	if i == len(versions)-1 || versions[i+1].acknowledged.IsZero() {
		return
	}
	replaced, limit := versions[i+1].acknowledged, staleLimit
	// A server that is cut off from MongoDB cannot know of the edit.
	if o, ok := l.outageOf(mongoDB, replaced, seen.start); ok {
		replaced = o.to
	}
	if _, ok := l.outageOf(redisDB, replaced, seen.start); ok {
		limit = staleLimitWithoutRedis
	}
	age := seen.start.Sub(replaced)
	if v.stalest = max(v.stalest, age); age > limit {
		v.delay(seen.start, "%s served %s as it was before an edit %s earlier", seen.server, seen.link.code, age)
	}
}

func (v *findings) checkFailure(l *history, f failure) {
	if _, noServer := l.outageOf(component(f.server), f.start, f.end); noServer {
		return
	}
	if !unavailable(f.err) {
		v.fault("a write to %s failed: %v", f.server, f.err)
		return
	}
	if _, noMongo := l.outageOf(mongoDB, f.start, f.end); !noMongo {
		v.delay(f.start, "%s refused a write, though it had MongoDB: %v", f.server, f.err)
	}
	took := f.end.Sub(f.start)
	if v.slowestRefusal = max(v.slowestRefusal, took); took > refusalLimit {
		v.delay(f.start, "%s took %s to refuse a write", f.server, took)
	}
}

func unavailable(err error) bool {
	refusal, ok := errors.AsType[*harness.APIError](err)
	return ok && refusal.Extensions.Code == "UNAVAILABLE"
}

// stored is a link as the API lists it.
type stored struct {
	ID, Code, URL string
	ClickCount    int
}

// checkRecords compares the history with the links that Hopline has, and with its total of clicks.
// Clicks are compared for each link, so that one lost cannot hide one counted twice.
func (v *findings) checkRecords(l *history, links map[string]stored, total, mayLose int) {
	// A deleted link's clicks show only in the total, so those links are taken as one, under "".
	type tally struct{ served, unanswered, counted int }
	tallies := map[string]*tally{"": {counted: total}}
	for _, e := range l.links {
		found, ok := links[e.id]
		switch want := e.latest().url; {
		case !ok && want != "":
			v.fault("the acknowledged link %s is missing", e.code)
		case ok && found.URL != want:
			v.fault("%s is stored with %q, not %q", e.code, found.URL, want)
		}
		if ok {
			tallies[e.id] = &tally{counted: found.ClickCount}
			tallies[""].counted -= found.ClickCount
		}
	}
	for id, found := range links {
		if tallies[id] == nil {
			v.fault("%s was never acknowledged: a retried create made a second link to %s", found.Code, found.URL)
		}
	}

	for _, seen := range l.visits {
		t, ok := tallies[seen.link.id]
		if !ok {
			t = tallies[""]
		}
		switch seen.status {
		case http.StatusFound:
			t.served++
		case 0:
			t.unanswered++
		}
	}
	for _, t := range tallies {
		v.lost += max(0, t.served-t.counted)
		v.twice += max(0, t.counted-t.served-t.unanswered)
	}
	if v.twice > 0 {
		v.fault("%d clicks were counted twice", v.twice)
	}
	if v.lost > mayLose {
		v.fault("%d clicks were lost, where at most %d may be", v.lost, mayLose)
	}
}
