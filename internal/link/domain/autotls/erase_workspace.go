package autotls

import (
	"context"
	"path"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/domain"
	"hopline/internal/platform/mongodb"
)

// EraseWorkspace deletes the certificates and keys of the hosts that a workspace no longer has, unless
// a host is served for somebody else. Call it after [domain.Store.EraseWorkspace].
func EraseWorkspace(ctx context.Context, db *mongo.Database, domains *domain.Store, workspace auth.WorkspaceID) (done bool, err error) {
	hosts, err := domains.LostHosts(ctx, workspace)
	if err != nil || len(hosts) == 0 {
		return err == nil, err
	}
	if err := domains.Refresh(ctx); err != nil {
		return false, err
	}
	s := newStorage(db)
	certificates := bson.M{"expiresAt": bson.M{"$exists": true}, "host": bson.M{"$in": hosts}}
	err = mongodb.Each(ctx, s.files, certificates, func(f *file) error {
		if served, err := domains.Certifiable(ctx, f.Host); served || err != nil {
			return err
		}
		return s.Delete(ctx, path.Dir(f.Key)) // The folder also has the key, and a description.
	}, options.Find().SetProjection(mongodb.Keys("host")))
	return err == nil, err
}
