package shortcode

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// CompactUsed returns the share of the COMPACT codes that can no longer be issued, from 0 to 1.
func CompactUsed(ctx context.Context, db *mongo.Database) (float64, error) {
	used, err := leased(ctx, db)
	return min(float64(used)/compactSpace, 1), err
}
