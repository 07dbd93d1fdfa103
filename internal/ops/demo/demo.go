// Package demo fills a workspace of its own with made-up links, clicks and conversions, so that a newcomer has
// something to look at.
//
// It writes to no other workspace. The links are imported, so they raise no event and no page is
// fetched, and the clicks take the real way through the inbox and the fold. A run that is repeated,
// or that follows an interrupted one, adds only what is missing. It needs MongoDB, and no Redis.
package demo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/share"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/link/imports"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	// Name is the workspace's.
	Name = "Demo (made-up data)"
	// Days is how far back the clicks go.
	Days = 90

	day = 24 * time.Hour
	// age dates the workspace back to its oldest link, since statistics begin at its creation unless told otherwise.
	age = 120 * day
)

// Options are what [Fill] depends on. All are required.
type Options struct {
	DB         *mongo.Database
	Workspaces *workspace.Service
	Links      *store.Store
	Bundles    *bundle.Store
	Ledger     *ledger.Ledger
	Reports    *share.Service
}

// Added is what one run of [Fill] added, and where.
type Added struct {
	Workspace workspace.Workspace
	Links     int
	// Clicks includes those by bots.
	Clicks int64
}

// Fill gives the owner a demo workspace. Its clicks end at the time when it was first asked for.
func Fill(ctx context.Context, o Options, owner user.User) (added Added, err error) {
	err = mongodb.WithLease(ctx, o.DB, "demo", func(ctx context.Context) (err error) {
		var caller auth.Caller
		if added.Workspace, caller, err = o.Workspaces.Demo(ctx, owner, Name, age); err != nil {
			return fmt.Errorf("make the demo's workspace: %w", err)
		}
		now := added.Workspace.CreatedAt.Add(age)
		var links []demoLink
		if links, added.Links, err = o.makeLinks(ctx, caller, now); err != nil {
			return fmt.Errorf("make the demo's links: %w", err)
		}
		if err := o.makeBundle(ctx, caller, links); err != nil {
			return fmt.Errorf("make the demo's bundle: %w", err)
		}
		// The inbox takes an id once, and a batch whole or not at all.
		var id spool.BatchID
		sum := sha256.Sum256([]byte("demo " + caller.Workspace))
		copy(id[:], sum[:])
		before := o.Ledger.Inbox.Stored()
		clicks, conversions := clicksOn(links, caller.Workspace, now)
		if err := Record(ctx, o.Ledger, id, clicks); err != nil {
			return fmt.Errorf("record the demo's clicks: %w", err)
		}
		added.Clicks = o.Ledger.Inbox.Stored() - before
		return fault.Wrap(o.finishCampaign(ctx, caller, links, conversions), "record the demo's campaign")
	})
	return added, err
}

// Record sends made-up clicks through the inbox and the fold, and returns once they are counted.
func Record(ctx context.Context, to *ledger.Ledger, id spool.BatchID, clicks *click.Packer) error {
	if err := to.Inbox.Store(ctx, id, clicks); err != nil {
		return err
	}
	return to.Fold(ctx)
}

// demoLink is a sample that exists as a link in the workspace.
type demoLink struct {
	sample
	id link.ID
}

// makeLinks leaves out the links that were made before and have since been deleted.
func (o Options) makeLinks(ctx context.Context, caller auth.Caller, now time.Time) (links []demoLink, created int, err error) {
	importer, err := imports.New(ctx, o.Links, caller, imports.Options{Run: 1 + rand.Int64N(1<<61), NewCode: true})
	if err != nil {
		return nil, 0, err
	}
	rows := make([]imports.Row, len(samples))
	for i, s := range samples {
		rows[i] = s.row(caller.Workspace, now)
		rows[i].Number = i + 1
	}
	batch, err := importer.Check(ctx, rows)
	if err != nil {
		return nil, 0, err
	}
	results, err := importer.Write(ctx, batch)
	if err != nil {
		return nil, 0, err
	}
	for i, result := range results {
		switch result.Outcome {
		case imports.Refused:
			return nil, 0, fmt.Errorf("%s: %w", samples[i].url, result.Err)
		case imports.Skipped:
			continue
		case imports.Created:
			created++
		}
		links = append(links, demoLink{samples[i], result.Key})
	}
	return links, created, nil
}

func (o Options) makeBundle(ctx context.Context, caller auth.Caller, links []demoLink) error {
	existing, err := o.Bundles.List(ctx, caller, paging.Request{First: 1})
	if err != nil || len(existing.Items) > 0 {
		return err
	}
	input := bundle.Input{Name: "Launch kit", Description: "Everything about version 2, in one place."}
	for _, l := range links {
		if slices.Contains(l.tags, launch) {
			input.Links = append(input.Links, l.id)
		}
	}
	_, err = o.Bundles.Create(ctx, caller, input)
	return err
}

// finishCampaign stores the conversions and shares a report. It does neither once a link has been deleted, since the
// others' conversions are then drawn differently, and would be added to those of the first run.
func (o Options) finishCampaign(ctx context.Context, caller auth.Caller, links []demoLink, conversions []*conversion.Conversion) error {
	if len(links) < len(samples) {
		return nil
	}
	stored, err := o.Ledger.Conversions.Count(ctx, conversion.Selection{Workspace: caller.Workspace}, int64(len(conversions)))
	if err != nil || stored == int64(len(conversions)) { // A report that has been revoked is not shared again.
		return err
	}
	if err := o.Ledger.Conversions.Add(ctx, conversions); err != nil {
		return err
	}
	_, err = o.Reports.Share(ctx, caller, share.Settings{Subject: share.Subject{Tag: campaign}, Name: "Summer sale (made-up data)", ShowsRevenue: true}, nil)
	return err
}
