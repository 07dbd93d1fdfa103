package moderation

import (
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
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
var Schema = mongodb.Schema{Name: "moderation", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: casesName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("state", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("state", "workspace", "host", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("state", "workspace", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("state", "domains", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("state", "cautioned")},
			{Keys: mongodb.Keys("takedown"), Options: options.Index().SetSparse(true)},
		}},
		mongodb.Collection{Name: reportsName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("link", "-createdAt", "-_id")},
			mongodb.Expiring("createdAt", reportLifetime),
		}},
		mongodb.Collection{Name: takedownsName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("-createdAt", "-_id")}}},
		mongodb.Collection{Name: burstsName, Indexes: []mongo.IndexModel{mongodb.Expiring("createdAt", 2*newWorkspaceAge)}},
		mongodb.Collection{Name: progressName},
	),
}, ShardKeys: mongodb.ByID(casesName, takedownsName, burstsName).And(reportsName, mongodb.Hashed("link"))}
