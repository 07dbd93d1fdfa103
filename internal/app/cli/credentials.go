package cli

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/app"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
)

// replaceAdminKey prints the key alone, so that a script can capture it.
func replaceAdminKey(ctx context.Context, opts app.Options, _ []string) error {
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

// resetPassword makes the password itself, since one given as an argument would stay in the
// shell's history. It prints the password alone, so that a script can capture it.
func resetPassword(ctx context.Context, opts app.Options, args []string) error {
	return printForUser(ctx, opts, args[0], (*user.Users).ReplacePassword)
}

func printSignInLink(ctx context.Context, opts app.Options, args []string) error {
	return printForUser(ctx, opts, args[0], (*user.Users).SignInLink)
}

func resetSecondFactor(ctx context.Context, opts app.Options, args []string) error {
	return printForUser(ctx, opts, args[0], func(users *user.Users, ctx context.Context, email string) (string, error) {
		return "The second factor is removed, and the user's sessions have ended.", users.ResetFactor(ctx, email)
	})
}

// printForUser does something to the user with that address, and prints the result.
func printForUser(ctx context.Context, opts app.Options, email string, do func(*user.Users, context.Context, string) (string, error)) error {
	return app.WithUsers(ctx, opts, func(users *user.Users) error {
		result, err := do(users, ctx, email)
		if err == nil {
			_, err = fmt.Fprintln(opts.Out, result)
		}
		return err
	})
}
