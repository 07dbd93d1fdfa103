package main

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/dev/harness"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// idleWindow takes in four scrapes of the metrics, and a run of every job with a period of up to a minute.
	idleWindow = time.Minute
	// idleGap is the quiet time before each click and edit, which the first has on top of two windows.
	idleGap = 10 * time.Second
)

// idle measures a server that has had nothing to do for a minute since a burst, and then how fast it wakes.
func idle(ctx context.Context, r *testbed) error {
	s, err := r.startServer(ctx)
	if err != nil {
		return err
	}
	links, err := s.createLinks(ctx, r.runs, plainInput)
	if err != nil {
		return err
	}
	var burst errgroup.Group
	for range connections {
		burst.Go(func() error {
			_, err := s.timeCalls(ctx, 10, `{ links { nodes { code } } }`, nil, nil)
			return err
		})
	}
	if err := burst.Wait(); err != nil {
		return err
	}
	if err := r.idleCost(ctx, s); err != nil {
		return err
	}
	return r.wakeTimes(ctx, s, links)
}

func (r *testbed) idleCost(ctx context.Context, s *server) error {
	var cpu [2][3]time.Duration
	var commands, clients [2]int
	for i := range cpu {
		err := mongodb.Pause(ctx, idleWindow)
		if err == nil {
			cpu[i], err = s.cpuTime()
		}
		if err == nil {
			commands[i], clients[i], err = s.redisUsage(ctx)
		}
		if err != nil {
			return err
		}
	}
	share := func(i int) float64 { return 100 * (cpu[1][i] - cpu[0][i]).Seconds() / idleWindow.Seconds() }
	r.results.add("An idle server with its worker", "under 2% of a core", share(0) < 2,
		"%.1f%% (MongoDB %.1f%%, Redis %.1f%%)", share(0), share(1), share(2))
	rate, open := float64(commands[1]-commands[0])/idleWindow.Seconds(), slices.Max(clients[:])
	r.results.add("Its use of Redis", "under 100 commands a second; 15 connections", rate < 100 && open <= 15,
		"%.0f a second on %d connections", rate, open)
	return nil
}

// redisUsage returns the commands that Redis has run so far, and its connections other than the benchmark's own.
func (s *server) redisUsage(ctx context.Context) (commands, clients int, err error) {
	info := s.redis.InfoMap(ctx, "stats", "clients")
	if commands, err = strconv.Atoi(info.Item("Stats", "total_commands_processed")); err == nil {
		clients, err = strconv.Atoi(info.Item("Clients", "connected_clients"))
	}
	return commands, clients - int(s.redis.PoolStats().TotalConns), err
}

// wakeTimes clicks each link on the idle server, which caches it, and then edits it on a second server.
func (r *testbed) wakeTimes(ctx context.Context, s *server, links []shortLink) error {
	_, second, err := r.startProgram(ctx, "hopline", append(s.shared, "HOPLINE_EMBEDDED_WORKER=false")...)
	if err != nil {
		return err
	}
	var slowestClick, slowestEdit time.Duration
	for _, l := range links {
		if err := mongodb.Pause(ctx, idleGap); err != nil {
			return err
		}
		took, err := s.timeClick(ctx, l)
		if err != nil {
			return err
		}
		slowestClick = max(slowestClick, took)

		const mutation = `mutation($id: ID!) { updateLink(id: $id, input: {redirectType: TEMPORARY_REDIRECT}) { link { id } } }`
		edited := time.Now()
		if _, err := harness.Call(ctx, second, s.key, mutation, object{"id": link.Key("", l.code).Public()}, nil); err != nil {
			return err
		}
		if err := awaitStatus(ctx, "http://"+s.address+"/"+l.code, http.StatusTemporaryRedirect); err != nil {
			return err
		}
		slowestEdit = max(slowestEdit, time.Since(edited))
	}
	r.results.add("An edit on another server reaches it", "within 1 s", slowestEdit < time.Second, "%.2f s at worst", slowestEdit.Seconds())
	r.results.add("A click on it reaches the statistics", "within 3 s", slowestClick < 3*time.Second, "%.2f s at worst", slowestClick.Seconds())
	return nil
}
