package cli

import (
	"context"
	"fmt"
	"strings"

	"hopline/internal/app"
	"hopline/internal/click/ledger"
)

func rebuildStats(ctx context.Context, opts app.Options, _ []string) error {
	return app.WithLedger(ctx, opts, func(clicks *ledger.Ledger) error {
		var corrected int
		checked, err := clicks.Rebuild(ctx, func(d ledger.Difference) {
			subject := fmt.Sprintf("workspace %s", d.Stream)
			if id, isLink := d.Stream.Link(); isLink {
				subject = "link " + strings.TrimPrefix(id.Host()+"/"+id.Code(), "/")
			}
			outcome := "Single clicks are missing from the database, so nothing was changed."
			if !d.Kept {
				outcome = "Corrected."
				corrected++
			}
			fmt.Fprintf(opts.Out, "%s, %s: stored %s; counted %s. %s\n", subject, d.What, d.Stored, d.Counted, outcome)
		})
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(opts.Out, "Links and workspaces checked: %d. Differences corrected: %d.\n", checked, corrected)
		return err
	})
}
