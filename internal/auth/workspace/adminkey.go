package workspace

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth/audit"
	"hopline/internal/platform/mongodb"
)

const (
	// adminKeyID names the generated key's document in the installation.
	adminKeyID = "adminKey"
	// replacementID names the installation's document that says when the admin key was last replaced.
	replacementID = "adminKeyReplacement"
	// adminCallerID is the ID of a caller with the admin key.
	adminCallerID = "admin"
)

// OfferAdminKey makes key the admin's unless the installation has one, and reports whether it
// is. The caller must then show it. After an error, which may hide a write that succeeded,
// offer the same key again.
func (a *Accounts) OfferAdminKey(ctx context.Context, key string) (bool, error) {
	if err := a.noteSetting(ctx); err != nil || a.options.AdminKey != "" {
		return false, err
	}
	stored, err := firstWritten[struct {
		Hash secretHash `bson:"hash"`
	}](ctx, a.installation, adminKeyID, bson.M{"hash": hashOf(key)})
	if err != nil {
		return false, fmt.Errorf("store the admin key: %w", err)
	}
	return stored.Hash.equals(hashOf(key)), a.refresh(ctx)
}

// noteSetting records a replacement if the configured admin key is not that of the last server to
// start. It keeps 32 bits of the key's hash, which is enough to tell two keys apart.
func (a *Accounts) noteSetting(ctx context.Context) error {
	setting := hashOf(a.options.AdminKey).id()[:8]
	unchanged := bson.M{"$eq": bson.A{bson.M{"$ifNull": bson.A{"$setting", setting}}, setting}}
	_, err := mongodb.Upsert[bson.Raw](ctx, a.installation, replacementID, bson.A{bson.M{"$set": bson.M{
		"setting": setting, "at": bson.M{"$cond": bson.A{unchanged, "$at", a.now()}},
	}}})
	return err
}

// ReplaceAdminKey generates a new admin key and returns it. The old one stops working wherever
// [Accounts.Watch] runs, and the work that it started ends.
func ReplaceAdminKey(ctx context.Context, db *mongo.Database, now time.Time) (string, error) {
	key := NewKey()
	_, err := db.Collection(installation).UpdateByID(ctx, adminKeyID,
		bson.M{"$set": bson.M{"hash": hashOf(key)}}, options.UpdateOne().SetUpsert(true))
	if err != nil {
		return "", fmt.Errorf("store the admin key: %w", err)
	}
	return key, noteReplacement(ctx, db, now)
}

func noteReplacement(ctx context.Context, db *mongo.Database, at time.Time) error {
	_, err := mongodb.Upsert[bson.Raw](ctx, db.Collection(installation), replacementID, bson.M{"$set": bson.M{"at": at}})
	return err
}

// noteEarlierReplacement is the migration that takes the admin key's last replacement from the audit log.
func noteEarlierReplacement(ctx context.Context, db *mongo.Database) error {
	last, err := mongodb.FindOne[*audit.Entry](ctx, db.Collection("audit"), bson.M{"workspace": "", "action": "key.replaced"}, nil,
		options.FindOne().SetSort(mongodb.Keys("-createdAt")))
	if err != nil || last == nil {
		return err
	}
	return noteReplacement(ctx, db, last.At)
}

func (a *Accounts) isAdminKey(hash secretHash) bool {
	known := a.adminKey.Load()
	return known != nil && known.equals(hash)
}
