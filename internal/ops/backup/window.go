package backup

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// MongoDB keeps a snapshot only within a window of time. A wide one costs disk for every write in it.
const (
	windowSetting = "minSnapshotHistoryWindowInSeconds"
	usualWindow   = 5 * time.Minute
	wideWindow    = 12 * time.Hour
)

// widenWindow lets a snapshot last for hours. If narrow is never called or fails, the next backup
// or MongoDB's next start resets the window.
func widenWindow(ctx context.Context, db *mongo.Database) (narrow func(), err error) {
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = setWindow(ctx, db, usualWindow)
	}, setWindow(ctx, db, wideWindow)
}

func setWindow(ctx context.Context, db *mongo.Database, window time.Duration) error {
	command := bson.D{{Key: "setParameter", Value: 1}, {Key: windowSetting, Value: int32(window.Seconds())}}
	return fault.Wrap(db.Client().Database("admin").RunCommand(ctx, command).Err(), "set %s", windowSetting)
}

func explainWindow(err error) error {
	const snapshotTooOld = 239
	if mongodb.HasCode(err, snapshotTooOld) {
		return fmt.Errorf("the backup took longer than MongoDB keeps a snapshot: raise %s on every mongod: %w", windowSetting, err)
	}
	return err
}
