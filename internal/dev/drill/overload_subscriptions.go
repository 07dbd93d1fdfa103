package main

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hopline/internal/dev/harness"
	"hopline/internal/platform/mongodb"
)

// subscribe opens a stream that lasts until ctx ends, and reads no more of it than a refusal.
func (d *drill) subscribe(ctx context.Context, on *process, key, arguments string) reply {
	query := url.Values{"query": {"subscription { clicks(" + arguments + ") { cursor node { code referrer } } }"}}
	header := http.Header{"X-Api-Key": {key}, "Accept": {"text/event-stream"}}
	began := time.Now()
	response, err := harness.Send(ctx, http.MethodGet, "http://"+on.address+"/graphql?"+query.Encode(), header, nil) //nolint:bodyclose // The end of ctx closes it.
	if err != nil {
		return reply{refusal: "no answer: " + err.Error()}
	}
	took, first := time.Since(began), make(chan string, 1)
	go func() {
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if strings.Contains(lines.Text(), "{") {
				first <- lines.Text()
				return
			}
		}
	}()
	select {
	case line := <-first:
		if found := errorMessage.FindStringSubmatch(line); found != nil {
			_ = response.Body.Close()
			return reply{took: took, refusal: found[1]}
		}
	case <-time.After(time.Second):
	}
	return reply{took: took}
}

// coreShare returns the percentage of one core that a server uses over a few seconds.
func (d *drill) coreShare(server *process) float64 {
	const length = 4 * time.Second
	before, err := harness.CPUTime(int(server.pid.Load()))
	d.ok(err)
	d.sleep(length)
	after, err := harness.CPUTime(int(server.pid.Load()))
	d.ok(err)
	return 100 * float64(after-before) / float64(length)
}

// quietSubscriptions has one user ask for 10,000 on ten keys, each to a link or a tag of its own,
// in workspaces where another link is being clicked.
func quietSubscriptions(d *drill, server *process) {
	greedy := d.signUp(server, "UNLIMITED")
	keys, links := make([]string, 10), make([][]customerLink, 10)
	for i := range keys {
		keys[i] = d.newKey(server, greedy)
		links[i] = d.makeLinks(server, call{key: keys[i]}, 101, sameInput(object{}))
	}
	ctx, stop := context.WithCancel(d.ctx)
	var clicking sync.WaitGroup
	defer clicking.Wait()
	defer stop()
	clicking.Go(func() {
		for i := 0; mongodb.Pause(ctx, 20*time.Millisecond) == nil; i++ {
			d.browse(server, greedyAddress, "/"+links[i%10][100].Code, "")
		}
	})
	without := d.coreShare(server)

	var next atomic.Int64
	ask := func(int) reply {
		i := next.Add(1)
		arguments := fmt.Sprintf(`linkId: %q`, links[i%10][i/10%100].ID)
		if i/10%2 == 0 {
			arguments = fmt.Sprintf(`tag: "quiet %d"`, i)
		}
		return d.subscribe(ctx, server, keys[i%10], arguments)
	}
	open := d.openThousand(ask)
	with := d.coreShare(server)
	d.note("%.0f%% of a core without them and %.0f%% with %d", without, with, open)
	d.require(!d.timed || with < without+15, "quiet subscriptions took %.0f%% of a core", with-without)

	further := tally{refused: map[string]int{}}
	for next.Load() < 10_000 && further.served == 0 && d.ctx.Err() == nil {
		further.add(d.flood(50, time.Second, ask))
	}
	d.require(further.served == 0, "one account has more than 1,000 subscriptions")
	d.requireLimit(further, "which is the limit")
	other := d.subscribe(ctx, server, d.signUp(server, "REGISTERED").token, `tag: "mine"`)
	d.require(other.refusal == "", "another account could not subscribe: %s", other.refusal)
}

// openThousand asks until 1,000 subscriptions are open, and returns how many are.
func (d *drill) openThousand(ask func(int) reply) (open int) {
	for round := 0; open < 1000 && round < 10; round++ {
		open += d.flood(min(1000-open, 250), 0, ask).served
	}
	d.require(open == 1000, "only %d subscriptions could be opened", open)
	return open
}

// replayedSubscriptions has 1,000 subscribers resume from different old cursors, and read nothing.
func replayedSubscriptions(d *drill, server *process) {
	key := d.newKey(server, d.signUp(server, "UNLIMITED"))
	links := d.makeLinks(server, call{key: key}, 100, func(i int) object { return object{"externalId": fmt.Sprintf("%0255d", i)} })
	clicks := d.flood(8, 4*time.Second, func(int) reply {
		return d.browse(server, greedyAddress, "/"+links[rand.N(len(links))].Code, "")
	})
	var out struct {
		Clicks struct{ Edges []struct{ Cursor string } }
	}
	d.await("1,000 clicks are counted", func() bool {
		d.send(server, call{key: key, query: `{ clicks(first: 1000) { edges { cursor } } }`, out: &out})
		return len(out.Clicks.Edges) == 1000
	})
	ctx, stop := context.WithCancel(d.ctx)
	defer stop()
	var next atomic.Int64
	d.openThousand(func(int) reply {
		return d.subscribe(ctx, server, key, fmt.Sprintf("after: %q", out.Clicks.Edges[next.Add(1)%1000].Cursor))
	})
	d.sleep(floodLength)
	d.note("%d clicks", clicks.served)
}
