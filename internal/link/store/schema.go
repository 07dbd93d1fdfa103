package store

import (
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/platform/mongodb"
)

const (
	// LinksName holds links, tombstones and pointers. Shard key: hashed _id, which is why
	// no other index may be unique.
	LinksName = "links"
	// wordSetsName holds the words that batches of links share. It is small and stays unsharded.
	wordSetsName = "link_word_sets"
	// idempotencyName holds what each idempotency key stands for. Shard key: hashed _id.
	idempotencyName = "link_plans"
	// prefixesName holds the owner of each first segment. Shard key: hashed _id.
	prefixesName = "link_prefixes"
	// rechecksName holds how far new links have been screened again, and how far [Store.Reindex] is. It is tiny and stays unsharded.
	rechecksName = "link_rechecks"
	// historyName holds the relayed changes of links until they are erased. Shard key: hashed link.
	historyName = "link_history"
	// tagChangesName holds each workspace's unfinished change of a tag. It is small and stays unsharded.
	tagChangesName = "link_tag_changes"
	// templatesName holds one document of UTM templates for each workspace. Shard key: hashed _id.
	templatesName = "link_utm_templates"
	// dryRunsName holds, for a day, the links that dry runs of imports would make. Shard key: hashed _id.
	dryRunsName = "link_rehearsals"
)

// Every query names its index, so that no cached query plan can turn it into a scan.
const (
	ByID          = "_id_"
	ByAge         = "age"
	ByClicks      = "clicks"
	ByWord        = "word"
	ByTotal       = "total"
	ByWordTotal   = "wordTotal"
	ByFingerprint = "fingerprint"
	ByScreening   = "screening"
	ByHost        = "host"
	byActivity    = "activity"
	ByDue         = "due"
	byExpiry      = "expiry"
	ByChange      = "change"
	ByErasure     = "erasure"
	byRevision    = "revision"
	byField       = "field"
	byTitleWanted = "title"
	ByDeletion    = "deletion"
	ByCreator     = "creator"
	ByMove        = "move"
)

// Schema holds the links and what creating them needs.
//
// Index keys are most of the cost of a create. A new link has keys in age, word, fingerprint, creator,
// screening and host, and in due if it has a start or an expiry; the others leave it out.
var Schema = mongodb.Schema{Name: "link", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: LinksName, Indexes: []mongo.IndexModel{
			index(ByAge, nil, "workspace", "facets", "state", "clicked", "createdAt", "_id"),
			index(ByClicks, bson.M{"people": bson.M{"$gte": 0}},
				"workspace", "facets", "state", "-people", "_id", "bots", "firstPerson", "earliest", "latest"),
			index(ByWord, nil, "workspace", "words", "createdAt", "_id"),
			index(ByFingerprint, bson.M{"fingerprint": Exists}, "fingerprint", "state"),
			index(ByScreening, bson.M{"screenedAt": Exists}, "screenedAt", "screenedWith"),
			index(ByHost, nil, "hosts"),
			index(byActivity, bson.M{"people": bson.M{"$gte": busyClicks}}, "latest"),
			index(ByDue, bson.M{"dueAt": Exists}, "dueAt", "workspace"),
			index(byExpiry, bson.M{"state": link.Expired}, "expiresAt"),
			index(ByChange, bson.M{"changedAt": Exists}, "changedAt", "_id"),
			index(ByErasure, bson.M{"erase": true}, "erase"),
			outbox.Index(),
			index(byTitleWanted, bson.M{"titleAskedAt": Exists}, "titleAskedAt"),
		}},
		mongodb.Collection{Name: wordSetsName, Indexes: []mongo.IndexModel{index(ByWord, nil, "workspace", "words")}},
		mongodb.Collection{Name: idempotencyName, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
		mongodb.Collection{Name: prefixesName},
		mongodb.Collection{Name: rechecksName},
		mongodb.Collection{Name: historyName, Indexes: []mongo.IndexModel{index(byRevision, nil, "link", "revision")}},
		mongodb.Collection{Name: tagChangesName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("turnAt")}}},
		mongodb.Collection{Name: templatesName},
		mongodb.Collection{Name: dryRunsName, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
	),
	mongodb.Create(mongodb.Collection{Name: LinksName, Indexes: []mongo.IndexModel{
		index(ByDeletion, bson.M{"deletedAt": Exists}, "workspace", "-deletedAt", "-_id"),
	}}),
	mongodb.Create(mongodb.Collection{Name: historyName, Indexes: []mongo.IndexModel{index(byField, nil, "link", "fields", "revision")}}),
	mongodb.Create(mongodb.Collection{Name: wordSetsName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("usedAt")}}}),
	{Run: askForReindex},
	mongodb.Create(mongodb.Collection{Name: LinksName, Indexes: []mongo.IndexModel{
		index(ByCreator, bson.M{"createdBy.id": Exists}, "createdBy.id", "workspace", "createdAt", "_id"),
		index(ByMove, bson.M{"movedFrom": Exists}, "movedFrom"),
	}}),
	{Run: addTotals},
	mongodb.Create(mongodb.Collection{Name: LinksName, Indexes: []mongo.IndexModel{
		index(ByTotal, bson.M{"total": bson.M{"$gt": 0}}, "workspace", "facets", "state", "clicked", "-total", "_id"),
		index(ByWordTotal, bson.M{"total": bson.M{"$gt": 0}}, "workspace", "words", "-total", "_id"),
	}}),
	{Run: foldClaims},
	{Run: askForReindex},
}, ShardKeys: mongodb.ByID(LinksName, idempotencyName, prefixesName, templatesName, dryRunsName).And(historyName, mongodb.Hashed("link"))}

func index(name string, only bson.M, fields ...string) mongo.IndexModel {
	opts := options.Index().SetName(name)
	if only != nil {
		opts.SetPartialFilterExpression(only)
	}
	return mongo.IndexModel{Keys: mongodb.Keys(fields...), Options: opts}
}
