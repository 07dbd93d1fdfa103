package app

import (
	"errors"
	"fmt"

	"hopline/internal/config"
	"hopline/internal/local"
	"hopline/internal/queue"
)

// WithQueue runs an admin command on the installation's queues. It needs no MongoDB.
func WithQueue(opts Options, command func(*queue.Queue) error) error {
	urls, err := findStores(opts.Config)
	if err != nil {
		return err
	}
	if urls.RedisURL == "" {
		return fmt.Errorf("no Redis is running in %s: start hopline first, or set the HOPLINE_DATA_DIR or HOPLINE_REDIS_URL that it uses", opts.Config.DataDir)
	}
	q, err := queue.Connect(urls.RedisURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_REDIS_URL: %w", err)
	}
	defer q.Close()
	return command(q)
}

// findStores neither starts nor waits for a store. One that is neither set nor running has no URL.
func findStores(cfg *config.Config) (local.Addresses, error) {
	if cfg.MongoURL != "" && cfg.RedisURL != "" {
		return withSettings(cfg, local.Addresses{}), nil
	}
	running, err := local.Find(cfg.DataDir)
	if errors.Is(err, local.ErrNotRunning) {
		err = nil
	}
	return withSettings(cfg, running), err
}
