package main

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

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
func idle(ctx context.Context, r *testbed) {
	s := r.startServer(ctx)
	links := s.createLinks(ctx, r.runs, plainInput)
	parallel(ctx, connections, connections, func(ctx context.Context, _ int) {
		s.timeCalls(ctx, 10, `{ links { nodes { code } } }`, nil, nil)
	})
	r.idleCost(ctx, s)
	r.wakeTimes(ctx, s, links)
}

func (r *testbed) idleCost(ctx context.Context, s *server) {
	var cpu [2][3]time.Duration
	var commands, clients [2]int
	for i := range cpu {
		check(mongodb.Pause(ctx, idleWindow))
		cpu[i] = s.cpuTime()
		commands[i], clients[i] = s.redisUsage(ctx)
	}
	share := func(i int) float64 { return 100 * (cpu[1][i] - cpu[0][i]).Seconds() / idleWindow.Seconds() }
	r.results.add("An idle server with its worker", "under 2% of a core", share(0) < 2,
		"%.1f%% (MongoDB %.1f%%, Redis %.1f%%)", share(0), share(1), share(2))
	rate, open := float64(commands[1]-commands[0])/idleWindow.Seconds(), slices.Max(clients[:])
	r.results.add("Its use of Redis", "under 100 commands a second; 15 connections", rate < 100 && open <= 15,
		"%.0f a second on %d connections", rate, open)
}

// redisUsage returns the commands that Redis has run so far, and its connections other than the benchmark's own.
func (s *server) redisUsage(ctx context.Context) (commands, clients int) {
	info := s.redis.InfoMap(ctx, "stats", "clients")
	commands = must(strconv.Atoi(info.Item("Stats", "total_commands_processed")))
	clients = must(strconv.Atoi(info.Item("Clients", "connected_clients")))
	return commands, clients - int(s.redis.PoolStats().TotalConns)
}

// wakeTimes clicks each link on the idle server, which caches it, and then edits it on a second server.
func (r *testbed) wakeTimes(ctx context.Context, s *server, links []shortLink) {
	second := r.startProgram(ctx, "hopline", append(s.shared, noWorker)...).address
	var slowestClick, slowestEdit time.Duration
	for _, l := range links {
		check(mongodb.Pause(ctx, idleGap))
		slowestClick = max(slowestClick, s.timeClick(ctx, l))

		const mutation = `mutation($id: ID!) { updateLink(id: $id, input: {redirectType: TEMPORARY_REDIRECT}) { link { id } } }`
		edited := time.Now()
		must(harness.Call(ctx, second, s.key, mutation, object{"id": link.Key("", l.code).Public()}, nil))
		awaitStatus(ctx, "http://"+s.address+"/"+l.code, http.StatusTemporaryRedirect)
		slowestEdit = max(slowestEdit, time.Since(edited))
	}
	r.results.add("An edit on another server reaches it", "within 1 s", slowestEdit < time.Second, "%.2f s at worst", slowestEdit.Seconds())
	r.results.add("A click on it reaches the statistics", "within 3 s", slowestClick < 3*time.Second, "%.2f s at worst", slowestClick.Seconds())
}
