package main

import (
	"fmt"
	"slices"
	"strings"

	"hopline/internal/platform/sliceutil"
)

// scenario is one way to break an installation. Its script begins under load, and repairs what it breaks.
type scenario struct {
	name, title string
	topology    topology
	script      func(*drill)
	// short scenarios run in CI, and onlyByName ones only when they are named.
	short, onlyByName bool
}

var scenarios = []scenario{
	{name: "redis-killed", title: "Redis killed", script: redisKilled},
	{name: "redis-frozen", title: "Redis frozen", script: redisFrozen},
	{name: "redis-wiped", title: "Redis wiped", script: redisWiped},
	{name: "redis-restored", title: "Redis restored from an old file", script: redisRestored, short: true},
	{name: "mongo-killed", title: "MongoDB killed", script: mongoKilled, short: true},
	{name: "mongo-frozen", title: "MongoDB frozen", script: mongoFrozen},
	{name: "both-killed", title: "Both killed, and the worker started without them", script: bothKilled},
	{name: "no-worker", title: "No worker, and an empty key pool", script: noWorker},
	{name: "worker-mid-batch", title: "Worker killed mid-batch", script: workerKilledMidBatch},
	{name: "worker-mid-fold", title: "Worker killed mid-fold", script: workerKilledMidFold},
	{name: "server-killed", title: "Server killed", script: serverKilled, short: true},
	{name: "spool-full", title: "Spool full", script: spoolFull},
	{name: "spool-cut", title: "Spool file cut short", script: spoolCut},
	{name: "spool-damaged", title: "Spool file damaged", script: spoolDamaged},
	{name: "rolling-restart", title: "Rolling restart", script: rollingRestart},
	{name: "backup", title: "Backup under load, restored", script: backupRestored, short: true},
	{name: "privacy", title: "Search for visitors' addresses", script: searchStores, short: true},

	{name: "introspection", title: "Aliased introspection with no key, 50 at once", script: overloaded(introspectionFlood)},
	{name: "large-answers", title: "Answers of 805 MB and of 64 MB, 10 at once", script: overloaded(largeAnswers)},
	{name: "large-pages", title: "Pages of 100 links of 320 KB, 10 at once", script: overloaded(largePages)},
	{name: "large-bodies", title: "Bodies of 16 MB, 40 at once", script: overloaded(largeBodies), short: true},
	{name: "headers", title: "10,000 unfinished requests", script: overloaded(unfinishedHeaders)},
	{name: "bulk-retries", title: "100 and 1,000 bulk calls that retry at once", script: overloaded(bulkRetries)},
	{name: "uploads", title: "Uploads to ten workspaces of one user, down to the reserve", script: uploadFlood},
	{name: "disk-full", title: "A server that can write no file", script: overloaded(diskFull, noFiles...)},
	{name: "redis-small", title: "Redis with 30 MB, and then out of memory", script: overloaded(smallRedis, "HOPLINE_KEY_POOL_SIZE=10000000")},
	{name: "dry-runs", title: "30 dry runs by one user, and three by others", script: overloaded(dryRunFlood)},
	{name: "retitles", title: "Bulk retitles of links of 320 KB, without pause", script: overloaded(retitleFlood)},
	{name: "renames", title: "New aliases, without pause", script: overloaded(renameFlood)},
	{name: "large-links", title: "600 links of 320 KB retagged, exported and erased", script: overloaded(largeLinks)},
	{name: "passwords", title: "1,000 right link passwords a second, beside sign-ins and bulk creates", script: overloaded(passwordFlood)},
	{name: "quiet-subscriptions", title: "10,000 quiet subscriptions on ten keys of one user", script: overloaded(quietSubscriptions)},
	{name: "replayed-subscriptions", title: "1,000 subscriptions from old cursors, never read", script: overloaded(replayedSubscriptions)},
	{name: "counted-limits", title: "Webhooks, domains and workspaces, 100 at once", script: overloaded(countedLimits, "HOPLINE_EMBEDDED_WORKER=false")},
	{name: "large-bundle", title: "The public page of 1,000 large links, 500 at once", script: overloaded(largeBundle)},

	{name: "primary-lost", title: "Primary of three killed", topology: replicated, script: primaryLost},
	{name: "sentinel-failover", title: "Sentinel's master killed", topology: withSentinel, script: sentinelFailover},
	{name: "sharded", title: "Two shards, and one killed", topology: sharded, script: shardLost},
	{name: "sharded-tests", title: "End-to-end tests on two shards", topology: sharded, script: endToEndTests, onlyByName: true},
}

func choose(only string, short bool) (chosen []scenario, err error) {
	if only == "" {
		return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return s.onlyByName || short && !s.short }), nil
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no scenario %q; -help lists them", name)
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}

func names(of []scenario) string {
	all := sliceutil.Map(of, func(s scenario) string { return s.name })
	return strings.Join(all, ", ")
}
