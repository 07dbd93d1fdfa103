package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"hopline/internal/app"
	"hopline/internal/auth/user"
	"hopline/internal/ops/demo"
)

func (b builder) demo() *cobra.Command {
	var email string
	cmd := b.local("demo", "Give a user a separate workspace of made-up links and clicks", func(ctx context.Context, opts app.Options, _ []string) error {
		added, owner, err := app.FillDemo(ctx, opts, email)
		if err != nil {
			return err
		}
		done := fmt.Sprintf("Made up %d links, and %d clicks over %d days.", added.Links, added.Clicks, demo.Days)
		if added.Links == 0 && added.Clicks == 0 {
			done = "The demo is there already."
		}
		_, err = fmt.Fprintf(opts.Out, "%s\nSign in at %s/app/ as %s, and switch to the workspace %q.\n",
			done, opts.Config.PublicURL(opts.Config.Addr), owner.Email, added.Workspace.Name)
		return err
	}, "data-dir", "mongo-url", "base-url")
	cmd.Flags().Func("user", "The `EMAIL` of the user who gets the workspace. By default it is the first admin.", func(value string) (err error) {
		email, err = user.NormalizeEmail(value)
		return err
	})
	return cmd
}
