package reputation

import (
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/database"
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
var Schema = database.Schema{Name: "reputation", Steps: []database.Step{
	database.Create(
		database.Collection{Name: sourcesCollection},
		database.Collection{Name: chunksCollection},
		database.Collection{Name: entriesCollection, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("kind", "-createdAt", "-_id")},
		}},
		database.Collection{Name: changesCollection, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("-dueAt")},
		}},
	),
}, ShardKeys: database.ShardKeys{
	sourcesCollection: database.Keys("_id"), chunksCollection: database.Keys("_id"),
	entriesCollection: database.Keys("_id"), changesCollection: database.Keys("_id"),
}}
