// Package share keeps shared reports, each of which shows the statistics of one link, tag or bundle to
// whoever has its address. It authorises every call.
//
// A report is read on the authority of whoever shared it, so it works only while they could share it again.
// Nothing is cached: revoking it ends it at once. While MongoDB is down, calls fail within 5 seconds.
package share

import (
	"context"
	"encoding/hex"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

// reportsName shards on hashed _id.
const reportsName = "shared_reports"

// Schema holds the shared reports.
var Schema = mongodb.Schema{Name: "share", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: reportsName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
		{Keys: mongodb.Keys("link"), Options: options.Index().SetSparse(true)},
	}}),
}, ShardKeys: mongodb.ByID(reportsName)}

// Subject is what a report is about. Exactly one field is set.
type Subject struct {
	Link   link.ID `bson:"link,omitempty"`
	Tag    string  `bson:"tag,omitempty"`
	Bundle string  `bson:"bundle,omitempty"`
}

// Settings are what the maker of a report chooses, but for its password.
type Settings struct {
	Subject Subject `bson:",inline"`
	// Name is the heading that its readers see.
	Name              string `bson:"name"`
	ShowsRevenue      bool   `bson:"showsRevenue,omitempty"`
	ShowsDestinations bool   `bson:"showsDestinations,omitempty"`
	// ExpiresAt is zero for a report that lasts until it is revoked.
	ExpiresAt time.Time `bson:"expiresAt,omitempty"`
}

// Report is a shared report as its workspace sees it.
type Report struct {
	// ID is a hash of the token, so it finds the report and does not open it.
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Settings  `bson:",inline"`
	// Maker is the ID of the caller who shared it, and MakerName their name then.
	Maker        string    `bson:"maker"`
	MakerName    string    `bson:"makerName"`
	CreatedAt    time.Time `bson:"createdAt"`
	Token        string    `bson:"token"`
	PasswordHash string    `bson:"password,omitempty"`

	// URL is set only for its maker. Another member could take it along when they leave.
	URL string `bson:"-"`
	// Lapsed means that the maker may no longer share it, so it does not open.
	Lapsed bool `bson:"-"`
}

func idOf(token string) string { return hex.EncodeToString(link.Digest(token)) }

// Options are what a [Service] depends on. All are required.
type Options struct {
	DB        *mongo.Database
	Links     *store.Store
	Bundles   *bundle.Store
	Analytics *stats.Analytics
	Passwords *password.Hasher
	Limiter   *ratelimit.Limiter
	Audit     *audit.Log
	Recheck   auth.Recheck
	// Founded returns when a workspace was made.
	Founded func(context.Context, auth.WorkspaceID) (time.Time, error)
	// PageURL is the address of the page that shows a report, to which the token is added as the fragment.
	PageURL string
}

// Service keeps the reports and opens them. It is safe for concurrent use.
type Service struct {
	opts    Options
	reports *mongo.Collection
}

// New does no I/O.
func New(opts Options) *Service {
	return &Service{opts: opts, reports: opts.DB.Collection(reportsName)}
}

// Retag moves a tag's reports to its new name, or with none deletes them. Otherwise their readers would
// see whichever links get the old name next.
func (s *Service) Retag(ctx context.Context, workspace auth.WorkspaceID, from, to string) (err error) {
	if filter := (bson.M{"workspace": workspace, "tag": from}); to == "" {
		_, err = s.reports.DeleteMany(ctx, filter)
	} else {
		_, err = s.reports.UpdateMany(ctx, filter, bson.M{"$set": bson.M{"tag": to}})
	}
	return fault.Wrap(err, "change the shared reports of a tag")
}

// EraseOf deletes the reports of erased links.
func EraseOf(ctx context.Context, db *mongo.Database, ids []link.ID) error {
	_, err := db.Collection(reportsName).DeleteMany(ctx, bson.M{"link": bson.M{"$in": ids}})
	return fault.Wrap(err, "erase the shared reports of erased links")
}
