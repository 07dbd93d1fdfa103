package app

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/ops/backup"
)

// NewBackupService returns the service behind both scheduled backups and `hopline backup`.
func NewBackupService(opts Options, db *mongo.Database) *backup.Service {
	return backup.New(db, opts.Config.MongoURL == "", opts.Now)
}

func (c *core) takeBackups(ctx context.Context) {
	if cfg := c.Config; cfg.BackupDir != "" {
		schedule := backup.Schedule{Dir: cfg.BackupDir, Every: cfg.BackupInterval, Keep: cfg.BackupKeep, RoomIn: c.disk.RoomIn}
		NewBackupService(c.Options, c.db).Run(ctx, schedule, c.Logger)
	}
}
