package account

import (
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/database"
)

const (
	// installation holds a few documents of fixed names, and is never sharded.
	installation = "installation"
	// The others shard on hashed _id. Lists, and a user's first workspace, ask each shard's index.
	workspaces  = "workspaces"
	members     = "members"
	invitations = "invitations"
	keys        = "apiKeys"
	// vouched holds the ids of the users whom an admin invited.
	vouched = "vouchedUsers"
)

// Schema holds the workspaces and what belongs to the installation as a whole.
var Schema = database.Schema{Name: "account", Steps: []database.Step{
	database.Create(
		database.Collection{Name: installation},
		database.Collection{Name: vouched},
		database.Collection{Name: workspaces, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("-createdAt", "-_id")},
			{Keys: database.Keys("suspended"), Options: options.Index().SetPartialFilterExpression(bson.M{"suspended": true})},
		}},
		database.Collection{Name: members, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("workspace", "-createdAt", "-_id")},
			{Keys: database.Keys("workspace", "role")},
			{Keys: database.Keys("user", "-createdAt", "-_id")},
		}},
		database.Collection{Name: invitations, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("workspace", "-createdAt", "-_id")},
			database.Expiring("expiresAt", 0),
		}},
		database.Collection{Name: keys, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("workspace", "-createdAt", "-_id")},
			{Keys: database.Keys("workspace", "maker")},
		}},
	),
	{Run: noteEarlierReplacement},
	{Run: findAncestors},
}, ShardKeys: database.ByID(workspaces, members, invitations, keys, vouched)}
