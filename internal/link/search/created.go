package search

import (
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
)

// createdCondition returns the condition on the time of creation, or nil if the filter has none.
func (f Filter) createdCondition() bson.M {
	within := bson.M{}
	if !f.CreatedAfter.IsZero() {
		within["$gte"] = firstStampFrom(f.CreatedAfter)
	}
	if !f.CreatedBefore.IsZero() {
		within["$lt"] = firstStampFrom(f.CreatedBefore)
	}
	if len(within) == 0 {
		return nil
	}
	return bson.M{"createdAt": within}
}

// firstStampFrom returns the lowest stamp whose time, which is in whole milliseconds, is not before t.
func firstStampFrom(t time.Time) link.Stamp {
	switch t = t.Add(time.Millisecond - 1).Truncate(time.Millisecond); {
	case t.After(time.Unix(0, math.MaxInt64)):
		return math.MaxInt64
	case t.Before(time.Unix(0, math.MinInt64)):
		return math.MinInt64
	default:
		return link.StampAt(t)
	}
}
