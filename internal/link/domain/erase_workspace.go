package domain

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// EraseWorkspace removes a workspace's domains, and erases their settings. It does not authorise.
// A host that was ever verified leaves a tombstone, so it answers 410 until another workspace verifies it.
func (s *Store) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	// A tombstone of this kind is the only domain without a record.
	left := bson.M{"workspace": workspace, "recordValue": bson.M{"$exists": true}}
	if found, err := mongodb.FindOne[bson.Raw](ctx, s.domains, left, nil); found == nil {
		return err == nil, err
	}
	err = s.change(ctx, func(ctx context.Context, version int64) error {
		if _, err := s.domains.DeleteMany(ctx, bson.M{"workspace": workspace, "version": bson.M{"$exists": false}}); err != nil {
			return err
		}
		_, err := s.domains.UpdateMany(ctx, left, bson.A{bson.M{"$replaceWith": bson.M{
			"_id": "$_id", "workspace": "$workspace", "host": "$host", "createdAt": "$createdAt", "state": removed, "version": version,
		}}})
		return err
	})
	return err == nil, err
}
