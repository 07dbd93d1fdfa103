package app

import (
	"context"

	"hopline/internal/auth/user"
	"hopline/internal/ops/demo"
)

// FillDemo gives a workspace of made-up data to the user with that address, or to the first admin if email is empty.
func FillDemo(ctx context.Context, opts Options, email string) (added demo.Added, owner user.User, err error) {
	err = withCore(ctx, opts, func(c *core) error {
		base := opts.Config.PublicURL(opts.Config.Addr).String()
		accounts, err := openAccountServices(ctx, c, base)
		if err != nil {
			return err
		}
		if email == "" {
			owner, err = accounts.users.FirstAdmin(ctx)
		} else {
			owner, err = accounts.users.WithEmail(ctx, email)
		}
		if err != nil {
			return err
		}
		if err := c.lists.Sync(ctx); err != nil {
			return err
		}
		added, err = demo.Fill(ctx, demo.Options{
			DB: c.db, Workspaces: accounts.workspaces, Links: c.links, Bundles: c.newBundles(accounts), Ledger: c.ledger, Reports: c.newReports(accounts),
		}, owner)
		return err
	})
	return added, owner, err
}
