package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"github.com/redis/go-redis/v9"

	"hopline/internal/ops/embedded/child"
	"hopline/internal/ops/embedded/program"
)

// redisConfig keeps nothing on disk, since all that Redis holds can be rebuilt. volatile-lru
// evicts only keys that expire, so cache entries never push out tasks.
const redisConfig = `# Hopline writes this file at every start.
bind 127.0.0.1
port %d
requirepass %q
save ""
appendonly no
maxmemory %d
maxmemory-policy volatile-lru
`

type redisStore struct {
	dir     string
	program program.Program
}

func newRedis(ctx context.Context, dir string, logger *slog.Logger) (*redisStore, error) {
	found, err := program.Redis(ctx, logger)
	if err != nil {
		return nil, err
	}
	return &redisStore{dir: dir, program: found}, os.MkdirAll(dir, 0o700)
}

func (r *redisStore) spec() child.Spec {
	return child.Spec{Name: "redis-server", Dir: r.dir, Path: r.program.Path}
}

func (r *redisStore) configure(at endpoint) ([]string, error) {
	config := fmt.Sprintf(redisConfig, at.Port, at.Password, shareOfMemory(8, 256<<20, 2<<30))
	// Redis reads its configuration's path as a pattern, which brackets in a folder's name would
	// break. An include can be relative.
	return []string{"--include", "redis.conf"}, writePrivate(filepath.Join(r.dir, "redis.conf"), config)
}

func (r *redisStore) await(ctx context.Context, server *child.Process, at endpoint) error {
	client := redis.NewClient(&redis.Options{Addr: child.Address(at.Port), Password: at.Password, ContextTimeoutEnabled: true})
	defer client.Close()
	return server.Await(ctx, at.Port, func(ctx context.Context) error { return client.Ping(ctx).Err() })
}

func (r *redisStore) url(at endpoint) string {
	return (&url.URL{Scheme: "redis", User: url.UserPassword("", at.Password), Host: child.Address(at.Port)}).String()
}
