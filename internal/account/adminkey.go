package account

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// adminKeyID names the generated key's document in the installation.
	adminKeyID = "adminKey"
	// adminCallerID is the ID of a caller with the admin key.
	adminCallerID = "admin"
)

// OfferAdminKey makes key the admin's unless the installation has one, and reports whether it
// is. The caller must then show it. After an error, which may hide a write that succeeded,
// offer the same key again.
func (a *Accounts) OfferAdminKey(ctx context.Context, key string) (bool, error) {
	if a.options.AdminKey != "" {
		return false, nil
	}
	stored, err := firstWritten[struct {
		Hash secretHash `bson:"hash"`
	}](ctx, a.installation, adminKeyID, bson.M{"hash": hashOf(key)})
	if err != nil {
		return false, fmt.Errorf("store the admin key: %w", err)
	}
	return stored.Hash.equals(hashOf(key)), a.refresh(ctx)
}

// ReplaceAdminKey generates a new admin key and returns it. The old one stops working wherever
// [Accounts.Watch] runs.
func ReplaceAdminKey(ctx context.Context, db *mongo.Database) (string, error) {
	key := NewKey()
	_, err := db.Collection(installation).UpdateByID(ctx, adminKeyID,
		bson.M{"$set": bson.M{"hash": hashOf(key)}}, options.UpdateOne().SetUpsert(true))
	if err != nil {
		return "", fmt.Errorf("store the admin key: %w", err)
	}
	return key, nil
}

func (a *Accounts) isAdminKey(hash secretHash) bool {
	known := a.adminKey.Load()
	return known != nil && known.equals(hash)
}
