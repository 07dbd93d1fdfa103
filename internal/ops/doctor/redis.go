package doctor

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/redisdb"
)

// Redis checks the server at url, its eviction policy and memory, and the queues in it.
func (r *Report) Redis(ctx context.Context, url string) {
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	info, err := redisInfo(ctx, url)
	if redis.IsAuthError(err) {
		r.Fail("Redis", "it refused the user name or password", "Correct them in HOPLINE_REDIS_URL.")
		return
	}
	if err != nil {
		r.Fail("Redis", "no answer: "+err.Error(), "Start it, or correct HOPLINE_REDIS_URL. Until then clicks wait in the spool, and no job runs.")
		return
	}
	switch {
	case info["cluster_enabled"] == "1":
		r.Fail("Redis", "it is a Redis Cluster node", "Use a single Redis, or Sentinel.")
	case info["role"] == "slave":
		r.Fail("Redis", "it is a replica, which takes no writes", "Point HOPLINE_REDIS_URL at the primary.")
	default:
		r.Pass("Redis", "version "+info["redis_version"])
	}
	r.eviction(info)
	r.queues(ctx, url)
}

// redisInfo uses INFO, because hosted services often refuse CONFIG.
func redisInfo(ctx context.Context, url string) (map[string]string, error) {
	client, err := redisdb.Connect(url)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	text, err := client.Info(ctx).Result()
	info := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[name] = value
	}
	return info, err
}

func (r *Report) eviction(info map[string]string) {
	const fix = "Set maxmemory-policy to volatile-lru in Redis's configuration."
	policy := info["maxmemory_policy"]
	limit, _ := strconv.ParseInt(info["maxmemory"], 10, 64) // A Redis that does not say has none.
	used, _ := strconv.ParseInt(info["used_memory"], 10, 64)
	switch {
	case strings.HasPrefix(policy, "allkeys-"):
		r.Fail("Eviction", "the policy "+policy+" can evict tasks and the key pool", fix)
	case limit == 0:
		r.Warn("Eviction", "Redis has no memory limit, so the cache can grow until the machine runs out", "Set maxmemory, such as 1gb, and maxmemory-policy to volatile-lru.")
	case !strings.HasPrefix(policy, "volatile-"):
		r.Warn("Eviction", "with the policy "+policy+", a full cache makes Redis refuse tasks", fix)
	default:
		r.Pass("Eviction", fmt.Sprintf("%s, with %s of %s used", policy, size(used), size(limit)))
	}
}

func (r *Report) queues(ctx context.Context, url string) {
	var all []queue.Status
	q, err := queue.Connect(url)
	if err == nil {
		defer q.Close()
		all, err = q.Statuses(ctx)
	}
	if err != nil {
		r.Fail("Queues", err.Error(), "Check that Redis's user may run every command on every key.")
		return
	}
	if q.Full(ctx) {
		r.Fail("Memory", "Redis is at its memory limit with nothing to evict, so no job runs", "Raise maxmemory, or move other programs' keys out of this Redis.")
	}
	before, served := len(*r), 0
	for _, s := range all {
		if s.Workers > 0 {
			served++
		}
		switch {
		case s.Paused:
			r.Warn("Queues", s.Name+" is paused", "Run `hopline queues resume "+s.Name+"`.")
		case s.Failures > 0:
			r.Warn("Queues", fmt.Sprintf("%s has failed tasks: %d", s.Name, s.Failures), "Read them with `hopline queues failed "+s.Name+"`.")
		case s.Workers > 0 && s.Every == 0 && s.Latency > time.Minute:
			r.Warn("Queues", fmt.Sprintf("a task of %s has waited %s", s.Name, fault.Duration(s.Latency)), "Start another hopline-worker.")
		}
	}
	if served == 0 {
		r.Warn("Queues", "no worker is running, so clicks are not counted", "Start hopline-worker, or a server with HOPLINE_EMBEDDED_WORKER=true.")
	}
	if len(*r) == before {
		r.Pass("Queues", fmt.Sprintf("%d have a worker", served))
	}
}
