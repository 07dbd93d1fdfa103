package main

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/app"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/auth/user"
)

// resetPassword makes the password itself, since one given as an argument would stay in the
// shell's history. It prints it alone, so that a script can capture it.
func resetPassword(ctx context.Context, opts app.Options) error {
	return app.WithDatabase(ctx, opts, func(db *mongo.Database) error {
		fresh, err := user.ReplacePassword(ctx, db, password.New(opts.PasswordCost), opts.Args[0])
		if err != nil {
			return err
		}
		audit.New(db, opts.Logger, opts.Now).Record(ctx, auth.Caller{},
			audit.Event{Action: "user.password_reset", Details: map[string]string{"email": opts.Args[0]}})
		_, err = fmt.Fprintln(opts.Out, fresh)
		return err
	})
}
