package main

import (
	"context"
	"fmt"

	"hopline/internal/app"
	"hopline/internal/ledger"
)

func rebuildStats(ctx context.Context, opts app.Options) error {
	return app.WithLedger(ctx, opts, func(clicks *ledger.Ledger) error {
		var corrected int
		checked, err := clicks.Rebuild(ctx, func(d ledger.Difference) {
			corrected++
			subject := fmt.Sprintf("workspace %s", d.Stream)
			if id, isLink := d.Stream.Link(); isLink {
				subject = "link " + id.Code()
			}
			fmt.Fprintf(opts.Out, "%s, %s: stored %s; counted %s\n", subject, d.What, d.Stored, d.Counted)
		})
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(opts.Out, "Links and workspaces checked: %d. Differences corrected: %d.\n", checked, corrected)
		return err
	})
}
