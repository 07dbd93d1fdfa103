package totals

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Move is some links that have gone from one workspace to another, and whose clicks have still to follow.
// They may have moved on since, or have been erased.
type Move struct {
	From  auth.WorkspaceID `bson:"from"`
	To    auth.WorkspaceID `bson:"to,omitempty"`
	Links []link.ID        `bson:"links"`
}

// NextMove returns up to limit links whose earliest unfinished move is between the same two workspaces, or
// none if no move waits. It hands on the prefixes that go with them.
//
// The workspaces that links have left take turns. turn is the one that had the last, and is moved on.
func (t *Totals) NextMove(ctx context.Context, limit int, turn *auth.WorkspaceID) (next Move, err error) {
	// Clicks must not follow a write that a failover could take back.
	docs, err := mongodb.FindAll[*store.Document](ctx, t.Durable, bson.M{"movedFrom": bson.M{"$exists": true, "$gt": *turn}},
		options.Find().SetHint(store.ByMove).SetLimit(int64(limit)).SetProjection(mongodb.Keys("workspace", "movedFrom", "codes")))
	if len(docs) == 0 {
		if err != nil || *turn == "" {
			return next, err
		}
		*turn = ""
		return t.NextMove(ctx, limit, turn)
	}
	*turn = slices.Min(slices.DeleteFunc(slices.Clone(docs[0].MovedFrom), func(left auth.WorkspaceID) bool { return left <= *turn }))
	way := func(d *store.Document) []auth.WorkspaceID { return append(slices.Clip(d.MovedFrom), d.Workspace)[:2] }
	first := way(docs[0])
	docs = slices.DeleteFunc(docs, func(d *store.Document) bool { return !slices.Equal(way(d), first) })
	next = Move{From: first[0], To: first[1]}
	for _, d := range docs {
		next.Links = append(next.Links, d.ID)
	}
	return next, t.PassSegments(ctx, next.From, next.To, docs)
}

// FinishMove records that the links' clicks have followed their earliest unfinished move. It must not be repeated.
func (t *Totals) FinishMove(ctx context.Context, ids []link.ID) error {
	length := bson.M{"$size": "$movedFrom"}
	rest := bson.M{"$cond": bson.A{bson.M{"$gt": bson.A{length, 1}}, bson.M{"$slice": bson.A{"$movedFrom", 1, length}}, "$$REMOVE"}}
	_, err := t.Collection.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}, "movedFrom": store.Exists},
		bson.A{bson.M{"$set": bson.M{"movedFrom": rest}}}, options.UpdateMany().SetHint(store.ByID))
	return fault.Wrap(err, "finish a move")
}

// Moving reports whether clicks have still to follow a link out of or into the workspace, or any if that is empty.
func (t *Totals) Moving(ctx context.Context, workspace auth.WorkspaceID) (bool, error) {
	filter := bson.M{"movedFrom": store.Exists}
	if workspace != "" {
		filter["$or"] = bson.A{bson.M{"movedFrom": workspace}, bson.M{"workspace": workspace}}
	}
	return t.AnyIn(ctx, Set{filter, store.ByMove})
}

// Owner is the workspace that has a link at a revision.
type Owner struct {
	Link      link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Revision  int64            `bson:"revision"`
}

// Owners returns the present owner of each link, also of an erased one unless its workspace is erased too.
func (t *Totals) Owners(ctx context.Context, ids []link.ID) ([]Owner, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return mongodb.FindAll[Owner](ctx, t.Durable, bson.M{"_id": bson.M{"$in": ids}, "workspace": store.Exists},
		options.Find().SetHint(store.ByID).SetProjection(mongodb.Keys("workspace", "revision")))
}
