package store

import "go.mongodb.org/mongo-driver/v2/bson"

// ClicksExpression gives, in an aggregation, a link's clicks by people together with its imported total.
// It reads the link's copy of its totals, which is slightly older than the statistics.
var ClicksExpression = bson.M{"$ifNull": bson.A{"$total", bson.M{"$toInt": "$clicked"}}}
