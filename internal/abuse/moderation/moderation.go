// Package moderation takes abuse reports, keeps the queue of links that wait for review, and
// carries out what an admin decides.
//
// Only an admin blocks: a report or a spam score can do no more than queue a link. Every decision
// goes to the installation's audit log, and one that failed halfway is finished by repeating it.
// A reporter's address is never stored. With MongoDB down every call fails, and the jobs later go
// on from where they were. With Redis down, each process counts reports by itself.
package moderation

import (
	"fmt"
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/ratelimit"
)

const (
	sweepPage = 250
	// patience bounds a stranger's call while MongoDB is down.
	patience = 5 * time.Second
)

// Options holds what [New] needs.
type Options struct {
	Links    *link.Store
	Lists    *blocklist.Lists
	Accounts *workspace.Accounts
	Audit    *audit.Log
	Limiter  *ratelimit.Limiter
	// ReportsPerHour is how many reports one address may file. Zero means any number.
	ReportsPerHour int
	// Caution shows visitors a caution page while a link waits. Workers need the same value as servers.
	Caution bool
	Now     func() time.Time
	Logger  *slog.Logger
}

// Desk is where reports arrive and decisions are made. It is safe for concurrent use.
type Desk struct {
	options   Options
	blocklist *blocklist.Admin
	reporting ratelimit.Policy

	cases, reports, takedowns, bursts, progress *mongo.Collection
}

// New returns the desk that is kept in db. It does no I/O.
func New(db *mongo.Database, o Options) *Desk {
	return &Desk{
		options:   o,
		blocklist: blocklist.NewAdmin(o.Lists, o.Audit),
		reporting: ratelimit.Policy{Name: "reports", Limit: o.ReportsPerHour, Window: time.Hour, What: "abuse reports", Public: true},
		cases:     db.Collection(casesName),
		reports:   db.Collection(reportsName),
		takedowns: db.Collection(takedownsName),
		bursts:    db.Collection(burstsName),
		progress:  db.Collection(progressName),
	}
}

// Jobs returns the worker's part: scoring new links and keeping caution pages right, once in each
// scoreEvery, and training the classifier.
func (d *Desk) Jobs(scoreEvery time.Duration) []queue.Job {
	return []queue.Job{
		queue.Periodic("spam-score", scoreEvery, d.score),
		queue.Periodic("caution", scoreEvery, d.alignCautions),
		queue.Periodic("spam-train", trainEvery, d.train),
	}
}

func (d *Desk) now() time.Time { return mongodb.Storable(d.options.Now()) }

func failure(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
