package store

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const byDeleter, byAuthor = "deleter", "author"

// ActorSchema holds the indexes that find what a user has deleted or changed, in any workspace. [ByCreator] finds what they made.
var ActorSchema = mongodb.Schema{Name: "actor", Steps: []mongodb.Step{mongodb.Create(
	mongodb.Collection{Name: LinksName, Indexes: []mongo.IndexModel{usersIndex(byDeleter, "deletedBy.id")}},
	mongodb.Collection{Name: historyName, Indexes: []mongo.IndexModel{usersIndex(byAuthor, "by.id")}},
)}}

// usersIndex leaves out API keys and the installation, which make most changes.
func usersIndex(name, field string) mongo.IndexModel {
	// The ID of a caller who is a user begins with "user:", and ";" is the character after ":".
	return index(name, bson.M{field: bson.M{"$gt": "user:", "$lt": "user;"}}, field)
}

// erasedUser takes the place of every erased user. Replacing the ID too unlinks a person's changes from
// each other, and moves them on in the index, so an erasure needs no cursor.
var erasedUser = link.Actor{ID: "user:erased", Name: auth.ErasedName}

// EraseUser takes one step in replacing a user in links and their histories, and reports whether
// nothing is left. names are those that the user has had.
func (s *Store) EraseUser(ctx context.Context, callerID string, names []string) (done bool, err error) {
	for field, index := range map[string]string{"createdBy.id": ByCreator, "deletedBy.id": byDeleter} {
		ids, err := s.FindIDs(ctx, bson.M{field: callerID}, index, mongodb.ErasePage)
		if err != nil {
			return false, err
		}
		// Without a new revision, an edit that has already read the link would write the name back.
		err = s.rewriteGently(ctx, ids, func(d *Document) bool {
			for _, actor := range []*link.Actor{&d.CreatedBy, &d.DeletedBy} {
				if actor.ID == callerID {
					*actor = erasedUser
				}
			}
			return true
		})
		if err != nil || len(ids) == mongodb.ErasePage {
			return false, err
		}
	}

	// The relay may have read an event already, so the name is erased only where the event ends up.
	// That is the history, or for the erasure of a link the audit log.
	among := bson.M{"$in": append([]string{}, names...)}
	if waiting, err := outbox.AnyWaiting(ctx, s.Collection, bson.M{"$or": bson.A{
		bson.M{"by.id": callerID}, bson.M{"erasure.createdBy": among}, bson.M{"erasure.deletedBy": among},
	}}); waiting || err != nil {
		return false, err
	}
	by, replaceBy := bson.M{"by.id": callerID}, bson.M{"$set": bson.M{"by": erasedUser}}
	if done, err := mongodb.UpdatePage(ctx, s.history, by, replaceBy, mongodb.ErasePage); !done {
		return false, err
	}

	// These two have no index for it. They hold only work that is under way, or less than a day old.
	if _, err = s.TagChanges.UpdateMany(ctx, by, replaceBy); err == nil {
		_, err = s.DryRuns.UpdateMany(ctx, bson.M{"link.createdBy.id": callerID}, bson.M{"$set": bson.M{"link.createdBy": erasedUser}})
	}
	return err == nil, fault.Wrap(err, "erase a user's name in tag changes and dry runs")
}
