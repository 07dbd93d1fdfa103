package account

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/fault"
)

const (
	adminKeyID = "adminKey"
	// refreshEvery is how long a replaced key may go on working.
	refreshEvery = time.Second
)

// A keyHash needs no salt or stretching, because a key is long and random.
type keyHash []byte

func hashOf(key string) keyHash {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

type storedKey struct {
	Hash keyHash `bson:"hash"`
}

// NewKey returns a key of 130 random bits. Its prefix lets a secret scanner recognise it.
func NewKey() string { return "hopline_" + strings.ToLower(rand.Text()) }

// Authenticate returns the caller whose key this is, or an UNAUTHENTICATED fault.
func (a *Accounts) Authenticate(_ context.Context, key string) (access.Caller, error) {
	known := a.adminKey.Load()
	if known == nil || subtle.ConstantTimeCompare(*known, hashOf(key)) != 1 {
		return access.Caller{}, fault.New(fault.Unauthenticated,
			"That API key is not valid. If the admin key is lost, `hopline admin-key` makes a new one.")
	}
	return access.Caller{ID: "admin", Workspace: a.home.ID, Scopes: access.AllScopes()}, nil
}

// OfferAdminKey makes key the admin's unless the installation has one, and reports whether it
// is. The caller must then show it. After an error, which may hide a write that succeeded,
// offer the same key again.
func (a *Accounts) OfferAdminKey(ctx context.Context, key string) (bool, error) {
	if a.configured {
		return false, nil
	}
	var stored storedKey
	if err := firstWritten(ctx, a.installation, adminKeyID, bson.M{"hash": hashOf(key)}, &stored); err != nil {
		return false, fmt.Errorf("store the admin key: %w", err)
	}
	a.adminKey.Store(&stored.Hash)
	return bytes.Equal(stored.Hash, hashOf(key)), nil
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

// Watch follows changes of the generated admin key until ctx ends.
func (a *Accounts) Watch(ctx context.Context, logger *slog.Logger) {
	for !a.configured && database.Pause(ctx, refreshEvery) == nil {
		if err := a.refresh(ctx); err != nil {
			logger.Debug("admin key not refreshed", "error", err)
		}
	}
}

func (a *Accounts) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var stored storedKey
	err := a.installation.FindOne(ctx, bson.M{"_id": adminKeyID}).Decode(&stored)
	if err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return fmt.Errorf("read the admin key: %w", err)
	}
	a.adminKey.Store(&stored.Hash)
	return nil
}
