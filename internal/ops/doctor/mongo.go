package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Mongo checks the server at url, its clock and disk, and that it has what the schemas describe.
// It also reports what Hopline's servers have noted there.
func (r *Report) Mongo(ctx context.Context, url string, schemas []mongodb.Schema, reserve int64, now func() time.Time) {
	const fix = "Start it, or correct the address, user, password and authSource in HOPLINE_MONGO_URL."
	db, err := mongodb.Connect(url)
	if err != nil {
		r.Fail("MongoDB", err.Error(), fix)
		return
	}
	first, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	defer func() { _ = db.Client().Disconnect(first) }() // Nothing was written.

	var hello struct {
		Set     string    `bson:"setName"`
		Message string    `bson:"msg"`
		Time    time.Time `bson:"localTime"`
	}
	asked := time.Now()
	if err := db.RunCommand(first, bson.M{"hello": 1}).Decode(&hello); err != nil {
		reason, _, _ := strings.Cut(err.Error(), ", current topology")
		r.Fail("MongoDB", "no answer: "+reason, fix)
		return
	}
	switch {
	case hello.Message == "isdbgrid":
		r.Pass("MongoDB", "a sharded cluster")
	case hello.Set != "":
		r.Pass("MongoDB", "the replica set "+hello.Set)
	default:
		r.Fail("MongoDB", "it is not a replica set, so it has no transactions or snapshots", "Start mongod with --replSet, and run rs.initiate(). One member is enough.")
	}
	if skew := max(asked.Sub(hello.Time), time.Until(hello.Time)); skew > time.Second {
		r.Warn("Clock", "this machine and MongoDB differ by "+fault.Duration(skew), "Run NTP on both.")
	}

	ctx, cancel = context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := errors.Join(r.schemas(ctx, db, schemas), r.storage(ctx, db, reserve), r.proxies(ctx, NewProxies(db, now))); err != nil {
		r.Fail("MongoDB", err.Error(), "Check that the user in HOPLINE_MONGO_URL has the readWrite role on the database.")
	}
}

func (r *Report) schemas(ctx context.Context, db *mongo.Database, schemas []mongodb.Schema) error {
	const fix = "Run `hopline migrate`."
	migrated, err := mongodb.Migrated(ctx, db, schemas...)
	switch {
	case errors.Is(err, mongodb.ErrNewerSchema):
		r.Fail("Indexes", err.Error(), "Install the release that migrated it.")
		return nil
	case err != nil:
		return err
	case !migrated:
		r.Warn("Indexes", "the database "+db.Name()+" is not migrated to this release", "Start hopline, or run `hopline migrate`.")
		return nil
	}
	missing, err := mongodb.MissingIndexes(ctx, db, schemas...)
	if err != nil {
		return err
	}
	for _, c := range missing {
		for _, index := range c.Indexes {
			r.Fail("Indexes", fmt.Sprintf("%s has no index on %v", c.Name, index.Keys), fix)
		}
	}
	if len(missing) == 0 {
		r.Pass("Indexes", "all are present")
	}
	unsharded, err := mongodb.Unsharded(ctx, db, schemas...)
	if len(unsharded) > 0 {
		r.Warn("Shards", "not sharded: "+strings.Join(unsharded, ", "), fix)
	}
	return err
}

// storage checks MongoDB's own disk, which may be on another machine.
func (r *Report) storage(ctx context.Context, db *mongo.Database, reserve int64) error {
	// MongoDB gives no figures for a database that does not exist yet.
	if names, err := db.ListCollectionNames(ctx, bson.M{}); len(names) == 0 {
		return err
	}
	space, err := disk.OfMongo(ctx, db, reserve)
	if err != nil {
		return err
	}
	const fix = "Enlarge it, delete imports, or lower HOPLINE_CLICK_RETENTION."
	found := fmt.Sprintf("MongoDB has room for %s, and HOPLINE_DISK_RESERVE is %s", size(space.Room()), size(space.Reserve))
	switch {
	case space.Total == 0:
		r.Warn("Disk", "MongoDB does not tell how full its disk is, so no reserve is kept", "Turn on your provider's own alert, or its automatic growth.")
	case space.Low():
		r.Fail("Disk", found+", so uploads, imports and bulk writes are refused", fix)
	case space.Room() < max(2*space.Reserve, space.Total/10):
		r.Warn("Disk", found, fix)
	default:
		r.Pass("Disk", found)
	}
	return nil
}
