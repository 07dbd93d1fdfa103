package app

import (
	"context"
	"fmt"

	"hopline/internal/auth/user"
	"hopline/internal/ops/demo"
)

// Demo is the command that fills a workspace with made-up data.
var Demo = Command{
	Name: "demo", Option: "--user EMAIL", Run: fillDemo,
	Summary: "Give the first admin, or that user, a separate workspace of made-up links and clicks.",
}

func fillDemo(ctx context.Context, opts Options) error {
	return withCore(ctx, opts, func(c *core) error {
		base := opts.Config.PublicURL(opts.Config.Addr).String()
		p, err := openPeople(ctx, c, base)
		if err != nil {
			return err
		}
		var owner user.User
		if opts.Option == "" {
			owner, err = p.users.FirstAdmin(ctx)
		} else {
			owner, err = p.users.WithEmail(ctx, opts.Option)
		}
		if err != nil {
			return err
		}
		if err := c.lists.Sync(ctx); err != nil {
			return err
		}
		added, err := demo.Fill(ctx, demo.Options{
			DB: c.db, Accounts: p.accounts, Links: c.links, Bundles: c.newBundles(p, base), Ledger: c.ledger,
		}, owner)
		if err != nil {
			return err
		}
		done := fmt.Sprintf("Made up %d links, and %d clicks over %d days.", added.Links, added.Clicks, demo.Days)
		if added.Links == 0 && added.Clicks == 0 {
			done = "The demo is there already."
		}
		_, err = fmt.Fprintf(opts.Out, "%s\nSign in at %s/app/ as %s, and switch to the workspace %q.\n", done, base, owner.Email, added.Workspace.Name)
		return err
	})
}
