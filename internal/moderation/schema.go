package moderation

import (
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/database"
)

const (
	// casesName holds one document for each link that was ever queued. Shard key: hashed _id.
	casesName = "moderation_cases"
	// reportsName holds what reporters wrote. Shard key: hashed link.
	reportsName = "moderation_reports"
	// takedownsName holds the takedowns in force. Shard key: hashed _id.
	takedownsName = "moderation_takedowns"
	// burstsName holds the first links of each new workspace's hour. Shard key: hashed _id.
	burstsName = "moderation_bursts"
	// progressName holds the scorer's position and the classifier. It stays unsharded.
	progressName = "moderation_progress"

	reportLifetime = 180 * 24 * time.Hour
)

// Schema holds the queue, the reports and the decisions.
var Schema = database.Schema{Name: "moderation", Steps: []database.Step{
	database.Create(
		database.Collection{Name: casesName, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("state", "-createdAt", "-_id")},
			{Keys: database.Keys("state", "workspace", "host", "-createdAt", "-_id")},
			{Keys: database.Keys("state", "workspace", "-createdAt", "-_id")},
			{Keys: database.Keys("state", "domains", "-createdAt", "-_id")},
			{Keys: database.Keys("state", "cautioned")},
			{Keys: database.Keys("takedown"), Options: options.Index().SetSparse(true)},
		}},
		database.Collection{Name: reportsName, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("link", "-createdAt", "-_id")},
			database.Expiring("createdAt", reportLifetime),
		}},
		database.Collection{Name: takedownsName, Indexes: []mongo.IndexModel{{Keys: database.Keys("-createdAt", "-_id")}}},
		database.Collection{Name: burstsName, Indexes: []mongo.IndexModel{database.Expiring("createdAt", 2*newAccount)}},
		database.Collection{Name: progressName},
	),
}, ShardKeys: database.ByID(casesName, takedownsName, burstsName).And(reportsName, database.Hashed("link"))}
