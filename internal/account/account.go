// Package account knows the workspaces and the keys that act in them.
//
// A key is stored only as its hash. Checking one calls no store, so it goes on working while
// MongoDB is down; only a change of key waits for MongoDB to return.
package account

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
)

const (
	// workspaces shards on hashed _id.
	workspaces = "workspaces"
	// installation holds a few documents of fixed names, and is never sharded.
	installation = "installation"
)

// Schema holds the workspaces and what belongs to the installation as a whole.
var Schema = database.Schema{Name: "account", Steps: []database.Step{
	database.Create(database.Collection{Name: workspaces}, database.Collection{Name: installation}),
}}

// Workspace is the owner of links and clicks.
type Workspace struct {
	ID        access.WorkspaceID `bson:"_id"`
	CreatedAt time.Time          `bson:"createdAt"`
}

// Accounts authenticates callers. It is safe for concurrent use.
type Accounts struct {
	installation *mongo.Collection
	home         Workspace
	// configured says that the admin key comes from the settings, so the stored one is not used.
	configured bool
	adminKey   atomic.Pointer[keyHash]
}

// Open reads the default workspace, making it if no process has yet. An adminKey that is not
// empty is the admin's key, in place of any generated one.
func Open(ctx context.Context, db *mongo.Database, adminKey string, now func() time.Time) (*Accounts, error) {
	a := &Accounts{installation: db.Collection(installation), configured: adminKey != ""}

	// The id is random so that two installations' data can be merged. It is chosen first, in a
	// document of a fixed name, so that processes which start together agree on it.
	var chosen struct {
		Workspace access.WorkspaceID `bson:"workspace"`
	}
	err := firstWritten(ctx, a.installation, "defaultWorkspace", bson.M{"workspace": rand.Text()[:12]}, &chosen)
	if err == nil {
		err = firstWritten(ctx, db.Collection(workspaces), chosen.Workspace, bson.M{"createdAt": now()}, &a.home)
	}
	if err != nil {
		return nil, fmt.Errorf("make the default workspace: %w", err)
	}

	if a.configured {
		a.adminKey.Store(new(hashOf(adminKey)))
	} else if err := a.refresh(ctx); err != nil {
		return nil, err
	}
	return a, nil
}

// Workspace returns the workspace with that id, if there is one.
func (a *Accounts) Workspace(id access.WorkspaceID) (Workspace, bool) {
	if id != a.home.ID {
		return Workspace{}, false
	}
	return a.home, true
}

// firstWritten inserts the document unless there is one with that id, and decodes the one that won.
func firstWritten(ctx context.Context, in *mongo.Collection, id any, fields bson.M, into any) error {
	return in.FindOneAndUpdate(ctx, bson.M{"_id": id}, bson.M{"$setOnInsert": fields},
		options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After)).Decode(into)
}
