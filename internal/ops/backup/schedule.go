package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hopline/internal/platform/mongodb"
)

const (
	nameLayout = "hopline-20060102T150405Z.backup"

	checkEvery = time.Minute
	// retryAfter keeps a backup that fails near its end from loading MongoDB without pause.
	retryAfter = 10 * time.Minute
)

// Schedule says where and how often automatic backups are taken.
type Schedule struct {
	Dir   string
	Every time.Duration
	// Keep is how many stay in Dir. Zero keeps them all.
	Keep int
	// RoomIn, unless it is nil, ends a backup for which Dir has no room.
	RoomIn func(dir string) error
}

// Run keeps the schedule until ctx ends. Of all the processes that do so, one takes each backup.
// It is no queued job, so that it needs no Redis and may take as long as it takes.
func (b *Service) Run(ctx context.Context, s Schedule, logger *slog.Logger) {
	for {
		wait := checkEvery
		if path, err := b.takeIfDue(ctx, s); err != nil && ctx.Err() == nil {
			logger.Error("the scheduled backup failed", "error", err)
			wait = retryAfter
		} else if path != "" {
			logger.Info("took a backup", "file", path)
		}
		if mongodb.Pause(ctx, min(wait, s.Every)) != nil {
			return
		}
	}
}

// takeIfDue returns the path of the backup, if it took one.
func (b *Service) takeIfDue(ctx context.Context, s Schedule) (path string, err error) {
	err = b.withLease(ctx, func(ctx context.Context) error {
		last, err := latest(ctx, b.db, scheduled)
		if err != nil || last.Truncate(s.Every).Equal(b.now().Truncate(s.Every)) {
			return err
		}
		if err := os.MkdirAll(s.Dir, 0o700); err != nil {
			return fmt.Errorf("create the folder for backups: %w", err)
		}
		// Partial files from killed backups are removed first, since they may be what fills the disk.
		if err := s.removeOldest(isPartial, 0); err != nil {
			return err
		}
		name := b.now().UTC().Format(nameLayout)
		if _, err := b.take(ctx, filepath.Join(s.Dir, name), scheduled, s.RoomIn); err != nil {
			return err
		}
		if path = filepath.Join(s.Dir, name); s.Keep == 0 {
			return nil
		}
		// The new backup is kept even if it sorts as the oldest, as it does after the clock was set back.
		return s.removeOldest(func(other string) bool { return other != name && isScheduled(other) }, s.Keep-1)
	})
	return path, err
}

func isScheduled(name string) bool {
	_, err := time.Parse(nameLayout, name)
	return err == nil
}

func isPartial(name string) bool {
	return strings.HasSuffix(name, partialSuffix) && isScheduled(name[:min(len(name), len(nameLayout))])
}

func (s Schedule) removeOldest(matches func(name string) bool, keep int) error {
	entries, err := os.ReadDir(s.Dir)
	if err != nil {
		return fmt.Errorf("list the backups: %w", err)
	}
	var names []string
	for _, entry := range entries {
		if matches(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names[:max(len(names)-keep, 0)] {
		err = errors.Join(err, os.Remove(filepath.Join(s.Dir, name)))
	}
	return err
}
