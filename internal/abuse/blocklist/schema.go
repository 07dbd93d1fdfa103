package blocklist

import (
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/mongodb"
)

// Each collection shards on _id.
const (
	// sourcesCollection has a document for each source, and one for the version of the admin's lists.
	sourcesCollection = "listSources"
	chunksCollection  = "listChunks"
	entriesCollection = "listEntries"
	changesCollection = "listChanges"
)

// Schema holds the lists and the queue of their changes.
var Schema = mongodb.Schema{Name: "reputation", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: sourcesCollection},
		mongodb.Collection{Name: chunksCollection},
		mongodb.Collection{Name: entriesCollection, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("kind", "-createdAt", "-_id")},
		}},
		mongodb.Collection{Name: changesCollection, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("-dueAt")},
		}},
	),
}, ShardKeys: mongodb.ShardKeys{
	sourcesCollection: mongodb.Keys("_id"), chunksCollection: mongodb.Keys("_id"),
	entriesCollection: mongodb.Keys("_id"), changesCollection: mongodb.Keys("_id"),
}}
