package main

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/app"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
)

// adminKey prints the key alone, so that a script can capture it.
func adminKey(ctx context.Context, opts app.Options) error {
	if opts.Config.AdminAPIKey != "" {
		return errors.New("HOPLINE_ADMIN_API_KEY is set, so a generated key would not work: change that setting instead")
	}
	return app.WithDatabase(ctx, opts, func(db *mongo.Database) error {
		key, err := workspace.ReplaceAdminKey(ctx, db, opts.Now())
		if err != nil {
			return err
		}
		audit.New(db, opts.Logger, opts.Now).Record(ctx, auth.Caller{}, audit.Event{Action: "key.replaced", Details: map[string]string{"name": "Admin key"}})
		_, err = fmt.Fprintln(opts.Out, key)
		return err
	})
}
