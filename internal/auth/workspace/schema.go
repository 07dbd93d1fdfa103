package workspace

import (
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

const (
	// installation holds a few documents of fixed names, and is never sharded.
	installation = "installation"
	// The other collections shard on hashed _id. Listing them, or finding a user's first workspace,
	// queries an index on every shard.
	workspaces  = "workspaces"
	members     = "members"
	invitations = "invitations"
	keys        = "apiKeys"
	// adminInvited holds the ids of the users whom an admin invited.
	adminInvited = "vouchedUsers"
)

// Schema holds the workspaces and what belongs to the installation as a whole.
var Schema = mongodb.Schema{Name: "account", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: installation},
		mongodb.Collection{Name: adminInvited},
		mongodb.Collection{Name: workspaces, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("-createdAt", "-_id")},
			{Keys: mongodb.Keys("suspended"), Options: options.Index().SetPartialFilterExpression(bson.M{"suspended": true})},
		}},
		mongodb.Collection{Name: members, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("workspace", "role")},
			{Keys: mongodb.Keys("user", "-createdAt", "-_id")},
		}},
		mongodb.Collection{Name: invitations, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
			mongodb.Expiring("expiresAt", 0),
		}},
		mongodb.Collection{Name: keys, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("workspace", "maker")},
		}},
	),
	{Run: migrateKeyReplacement},
	{Run: migrateAncestors},
	mongodb.Create(
		mongodb.Collection{Name: workspaces, Indexes: []mongo.IndexModel{auth.DeletionIndex()}},
		mongodb.Collection{Name: keys, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("maker")}}},
	),
}, ShardKeys: mongodb.ByID(workspaces, members, invitations, keys, adminInvited)}
