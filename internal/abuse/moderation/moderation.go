// Package moderation takes abuse reports, keeps the queue of links that wait for review, and
// carries out what an admin decides.
//
// A case is a link's entry in the review queue. A report or a spam score only opens a case, and only an admin
// blocks a link. Every decision goes to the installation's audit log, and one that failed halfway is finished by
// repeating it. A reporter's IP address is never stored. While MongoDB is down every call fails, and the jobs
// later resume where they stopped. While Redis is down, each process applies the limit on reports by itself.
package moderation

import (
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
	"hopline/internal/link/screening"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/wake"
)

const pageSize = 250

// Options holds what [New] needs.
type Options struct {
	Links      *screening.Screening
	Lists      *blocklist.Lists
	Workspaces *workspace.Service
	Audit      *audit.Log
	Limiter    *ratelimit.Limiter
	// ReportsPerHour is how many reports one address may file. Zero means any number.
	ReportsPerHour int
	// Caution shows visitors a warning page while a link awaits review. Workers need the same value as servers.
	Caution bool
	Now     func() time.Time
	Logger  *slog.Logger
}

// Service takes reports and carries out admins' decisions. It is safe for concurrent use.
type Service struct {
	options   Options
	blocklist *blocklist.Admin
	reporting ratelimit.Policy

	cases, reports, takedowns, bursts, progress *mongo.Collection
}

// New returns a Service that stores its data in db. It does no I/O.
func New(db *mongo.Database, o Options) *Service {
	return &Service{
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

// Jobs returns the background jobs, which score new links, reconcile warning pages and train the classifier.
func (svc *Service) Jobs(scoreEvery time.Duration) []queue.Job {
	return []queue.Job{
		queue.Periodic("spam-score", scoreEvery, svc.score, store.Writes),
		queue.Periodic("caution", scoreEvery, svc.reconcileCautions, wake.Topic{Collection: casesName}),
		queue.Periodic("spam-train", trainEvery, svc.train),
	}
}

func (svc *Service) now() time.Time { return mongodb.Storable(svc.options.Now()) }
