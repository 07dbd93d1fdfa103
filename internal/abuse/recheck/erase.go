package recheck

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// ForgetLinks deletes what the checks keep about erased links.
func (c *Checker) ForgetLinks(ctx context.Context, ids []link.ID) error {
	_, err := c.failures.DeleteMany(ctx, bson.M{"_id": bson.M{"$in": ids}})
	if err == nil {
		// A provider may have been turned off since it listed a link.
		sources := []link.Source{link.SourceSafeBrowsing, link.SourceWebRisk}
		_, err = c.hits.DeleteMany(ctx, bson.M{"_id": bson.M{"$in": hitIDs(ids, sources...)}})
	}
	return fault.Wrap(err, "forget the checks of erased links")
}
