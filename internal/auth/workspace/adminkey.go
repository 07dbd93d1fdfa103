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

// EnsureAdminKey stores key as the admin key unless the installation has one. It reports whether
// key is the admin key, and the caller must then show it. An error may hide a write that succeeded,
// so retry with the same key.
func (s *Service) EnsureAdminKey(ctx context.Context, key string) (bool, error) {
	if err := s.recordConfiguredKey(ctx); err != nil || s.options.AdminKey != "" {
		return false, err
	}
	stored, err := getOrInsert[struct {
		Hash secretHash `bson:"hash"`
	}](ctx, s.installation, adminKeyID, bson.M{"hash": hashOf(key)})
	if err != nil {
		return false, fmt.Errorf("store the admin key: %w", err)
	}
	return stored.Hash.equals(hashOf(key)), s.refresh(ctx)
}

// recordConfiguredKey records a replacement if the configured admin key differs from that of the last
// server to start. It stores 32 bits of the key's hash, which is enough to tell two keys apart.
func (s *Service) recordConfiguredKey(ctx context.Context) error {
	setting := hashOf(s.options.AdminKey).id()[:8]
	unchanged := bson.M{"$eq": bson.A{bson.M{"$ifNull": bson.A{"$setting", setting}}, setting}}
	_, err := mongodb.Upsert[bson.Raw](ctx, s.installation, replacementID, bson.A{bson.M{"$set": bson.M{
		"setting": setting, "at": bson.M{"$cond": bson.A{unchanged, "$at", s.now()}},
	}}})
	return err
}

// ReplaceAdminKey generates a new admin key and returns it. The old one stops working wherever
// [Service.Watch] runs, and the work that it started ends.
func ReplaceAdminKey(ctx context.Context, db *mongo.Database, now time.Time) (string, error) {
	key := NewKey()
	_, err := db.Collection(installation).UpdateByID(ctx, adminKeyID,
		bson.M{"$set": bson.M{"hash": hashOf(key)}}, options.UpdateOne().SetUpsert(true))
	if err != nil {
		return "", fmt.Errorf("store the admin key: %w", err)
	}
	return key, recordReplacement(ctx, db, now)
}

func recordReplacement(ctx context.Context, db *mongo.Database, at time.Time) error {
	_, err := mongodb.Upsert[bson.Raw](ctx, db.Collection(installation), replacementID, bson.M{"$set": bson.M{"at": at}})
	return err
}

// migrateKeyReplacement is the migration that takes the admin key's last replacement from the audit log.
func migrateKeyReplacement(ctx context.Context, db *mongo.Database) error {
	last, err := mongodb.FindOne[*audit.Entry](ctx, db.Collection("audit"), bson.M{"workspace": "", "action": "key.replaced"}, nil,
		options.FindOne().SetSort(mongodb.Keys("-createdAt")))
	if err != nil || last == nil {
		return err
	}
	return recordReplacement(ctx, db, last.At)
}

func (s *Service) isAdminKey(hash secretHash) bool {
	known := s.adminKey.Load()
	return known != nil && known.equals(hash)
}
