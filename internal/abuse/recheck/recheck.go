// Package recheck checks links in the background: against remote providers, and for dead destinations.
//
// Only a provider's verdict blocks a link, and for no longer than [provider.Lifetime] unless it is
// renewed. Each job runs in short rounds and saves its progress, so any worker can resume after an outage
// or an exhausted request budget. While MongoDB is down, nothing is checked and no request is made.
package recheck

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/provider"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

const (
	// progressName holds one document for each job, and stays unsharded.
	progressName = "patrol_progress"
	// budgetsName holds each provider's count of requests for each day, and stays unsharded.
	budgetsName = "patrol_budgets"
	// hitsName holds the links that a provider listed when last asked. Shard key: hashed _id.
	hitsName = "patrol_hits"
	// failuresName holds the links that are failing and not yet broken. Shard key: hashed _id.
	failuresName = "patrol_failures"

	pageSize = 200
)

// Schema holds the jobs' progress, the request counts, and the links that are listed or failing.
var Schema = mongodb.Schema{Name: "patrol", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: progressName},
		mongodb.Collection{Name: budgetsName, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
		mongodb.Collection{Name: hitsName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("source", "due")}}},
		mongodb.Collection{Name: failuresName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("due")}}},
	),
}, ShardKeys: mongodb.ByID(hitsName, failuresName)}

// Provider is a source of verdicts with its daily request budget.
type Provider struct {
	provider.Provider
	// DailyBudget is how many requests all workers together may make in a UTC day.
	DailyBudget int
}

func (p Provider) source() link.Source {
	if _, ok := p.Provider.(*provider.WebRisk); ok {
		return link.SourceWebRisk
	}
	return link.SourceSafeBrowsing
}

// Options configure a [Checker]. DB, Links, Lists and Now are required.
type Options struct {
	DB        *mongo.Database
	Links     *screening.Screening
	Lists     *blocklist.Lists
	Providers []Provider
	// Deleted reports whether a workspace is deleted. No request is made about its links.
	Deleted func(auth.WorkspaceID) bool
	// Recheck is how often a scan of all links begins, if the budget allows. The default is a day.
	Recheck   time.Duration
	DeadLinks DeadLinks
	Now       func() time.Time
}

// Checker runs the background checks. It is safe for concurrent use.
type Checker struct {
	opts                              Options
	progress, budgets, hits, failures *mongo.Collection
}

// New returns a Checker. It does no I/O.
func New(opts Options) *Checker {
	opts.Recheck = cmp.Or(opts.Recheck, day)
	return &Checker{
		opts:     opts,
		progress: opts.DB.Collection(progressName),
		budgets:  opts.DB.Collection(budgetsName),
		hits:     opts.DB.Collection(hitsName),
		failures: opts.DB.Collection(failuresName),
	}
}

// Jobs returns a job for each provider, so that none waits for another, and one for dead links if that check is on.
func (c *Checker) Jobs() []queue.Job {
	var jobs []queue.Job
	for _, provider := range c.opts.Providers {
		jobs = append(jobs, c.job(provider.job(), roundEvery, func(ctx context.Context) error { return c.screen(ctx, provider) }))
	}
	if c.opts.DeadLinks.Every > 0 {
		jobs = append(jobs, c.job(deadLinksJob, probeEvery, c.probeRound))
	}
	return jobs
}

func (p Provider) job() string { return jobOf(p.source()) }

func jobOf(source link.Source) string {
	return strings.ReplaceAll(strings.ToLower(string(source)), "_", "-")
}

func (c *Checker) inDeletedWorkspace(l *link.Link) bool {
	return c.opts.Deleted != nil && c.opts.Deleted(l.Workspace)
}

func (c *Checker) job(name string, every time.Duration, run func(context.Context) error) queue.Job {
	return queue.Periodic(name, every, func(ctx context.Context) error { return mongodb.WithLease(ctx, c.opts.DB, name, run) })
}

func (c *Checker) loadProgress(ctx context.Context, job string, progress any) error {
	if err := c.progress.FindOne(ctx, bson.M{"_id": job}).Decode(progress); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return fmt.Errorf("read the progress of %s: %w", job, err)
	}
	return nil
}

// withProgress loads a job's progress, runs work, and saves any change to the progress, even if work failed.
func (c *Checker) withProgress(ctx context.Context, job string, progress any, work func() error) error {
	if err := c.loadProgress(ctx, job, progress); err != nil {
		return err
	}
	before, err := bson.Marshal(progress)
	if err != nil {
		return err
	}
	failure := work()
	after, err := bson.Marshal(progress)
	if err == nil && !bytes.Equal(before, after) {
		_, err = c.progress.ReplaceOne(ctx, bson.M{"_id": job}, bson.Raw(after), options.Replace().SetUpsert(true))
	}
	return errors.Join(failure, err)
}
