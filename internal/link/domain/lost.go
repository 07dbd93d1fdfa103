package domain

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// Lost reports whether a workspace no longer has the host of one of its links. It reads memory only.
func (s *Store) Lost(workspace auth.WorkspaceID, host string) bool {
	if site := s.custom(host); site != nil {
		return site.Removed || site.Workspace != workspace
	}
	// The operator may have made a removed domain the default one.
	return host == s.base.Host
}

// LostHosts returns the hosts that the workspace has had verified, and no longer has.
func (s *Store) LostHosts(ctx context.Context, workspace auth.WorkspaceID) ([]string, error) {
	lost, err := mongodb.FindAll[Domain](ctx, s.domains,
		bson.M{"workspace": workspace, "version": bson.M{"$exists": true}, "state": bson.M{"$ne": Verified}},
		options.Find().SetProjection(bson.M{"host": 1}))
	hosts := make([]string, len(lost))
	for i, d := range lost {
		hosts[i] = d.Host
	}
	return hosts, err
}
