package app

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/captcha"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/share"
	"hopline/internal/integration/cdn"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/domain/autotls"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/link/unknown"
	"hopline/internal/ops/backup"
	"hopline/internal/ops/erasure"
	"hopline/internal/platform/mongodb"
)

// callTimeout bounds a start-up call to a MongoDB that may be frozen.
const callTimeout = 5 * time.Second

func migrate(ctx context.Context, db *mongo.Database) error {
	// Only the ping has a deadline: an index on a large collection takes as long as it takes.
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := db.Client().Ping(bounded, nil); err != nil {
		return fmt.Errorf("reach MongoDB: %w", err)
	}
	if err := backup.CheckComplete(bounded, db); err != nil {
		return err
	}
	if err := mongodb.CheckKnown(bounded, db, Schemas()...); err != nil {
		return err
	}
	return mongodb.Migrate(ctx, db, Schemas()...)
}

// Schemas lists the schemas of an installation.
func Schemas() []mongodb.Schema {
	return []mongodb.Schema{
		user.Schema, audit.Schema, workspace.Schema, captcha.Schema, shortcode.Schema, store.Schema, click.Schema, ledger.Schema,
		blocklist.Schema, recheck.Schema, moderation.Schema, domain.Schema, autotls.Schema, bundle.Schema, cdn.Schema,
		importer.Schema, webhook.Schema, conversion.Schema, share.Schema, store.ActorSchema, erasure.Schema,
		unknown.Schema,
	}
}
