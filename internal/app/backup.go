package app

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/ops/backup"
)

// NewBackupTaker returns what takes both the scheduled backups and those of `hopline backup`.
func NewBackupTaker(opts Options, db *mongo.Database) *backup.Taker {
	return backup.NewTaker(db, opts.Config.MongoURL == "", opts.Now)
}

func (c *core) takeBackups(ctx context.Context) {
	if cfg := c.Config; cfg.BackupDir != "" {
		schedule := backup.Schedule{Dir: cfg.BackupDir, Every: cfg.BackupInterval, Keep: cfg.BackupKeep, RoomIn: c.disk.RoomIn}
		NewBackupTaker(c.Options, c.db).Run(ctx, schedule, c.Logger)
	}
}
