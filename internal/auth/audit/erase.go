package audit

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// EraseWorkspace deletes a workspace's log. The installation's entries about it keep their action and
// ids, and lose their details.
func (l *Log) EraseWorkspace(ctx context.Context, id auth.WorkspaceID) error {
	_, err := l.entries.BulkWrite(ctx, []mongo.WriteModel{
		mongo.NewDeleteManyModel().SetFilter(bson.M{"workspace": id}),
		mongo.NewUpdateManyModel().SetUpdate(bson.M{"$unset": bson.M{"details": ""}}).
			SetFilter(bson.M{"workspace": "", "$or": bson.A{bson.M{"target": id}, bson.M{"details.workspace": id}}}),
	})
	return fault.Wrap(err, "erase a workspace from the audit log")
}

// EraseUser replaces a user's addresses in every log. It reads all entries, which costs less than more
// indexes on each of them would.
func (l *Log) EraseUser(ctx context.Context, id auth.UserID, callerID string, emails []string) error {
	writes := []mongo.WriteModel{
		replace("actorName", bson.M{"actor": callerID}),
		replace("details.email", bson.M{"target": id, "details.email": bson.M{"$exists": true}}),
	}
	if len(emails) > 0 {
		among := bson.M{"$in": emails}
		// An address that was once the user's may be another's now, whose entries name them as the target.
		untargeted := bson.M{"details.email": among, "$or": bson.A{bson.M{"target": ""}, bson.M{"action": "invitation.created"}}}
		writes = append(writes,
			replace("details.createdBy", bson.M{"details.createdBy": among}),
			replace("details.deletedBy", bson.M{"details.deletedBy": among}),
			// An address may be as it was typed in a command.
			replace("details.email", untargeted).SetCollation(&options.Collation{Locale: "en", Strength: 2}))
	}
	_, err := l.entries.BulkWrite(ctx, writes)
	return fault.Wrap(err, "erase a user from the audit log")
}

func replace(field string, filter bson.M) *mongo.UpdateManyModel {
	return mongo.NewUpdateManyModel().SetFilter(filter).SetUpdate(bson.M{"$set": bson.M{field: auth.ErasedName}})
}
