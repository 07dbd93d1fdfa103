// Package recheck checks links in the background: against remote providers, and for dead destinations.
//
// Only a provider's verdict blocks a link, and for no longer than [provider.Lifetime] unless it is
// renewed. Work that an outage or a spent budget interrupts is taken up where it stopped, by any
// worker. With MongoDB down nothing is checked and no request is made.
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
	"hopline/internal/link"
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

// Schema holds the patrol's progress, budgets and suspects.
var Schema = mongodb.Schema{Name: "patrol", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: progressName},
		mongodb.Collection{Name: budgetsName, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
		mongodb.Collection{Name: hitsName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("source", "due")}}},
		mongodb.Collection{Name: failuresName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("due")}}},
	),
}, ShardKeys: mongodb.ByID(hitsName, failuresName)}

// Provider is a source of verdicts with its allowance.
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

// Options configure a [Patrol]. DB, Links and Lists are required.
type Options struct {
	DB        *mongo.Database
	Links     *link.Store
	Lists     *blocklist.Lists
	Providers []Provider
	// Recheck is how often a pass over all links begins, budget permitting. The default is a day.
	Recheck   time.Duration
	DeadLinks DeadLinks
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Patrol owns the background checks. It is safe for concurrent use.
type Patrol struct {
	db                                *mongo.Database
	progress, budgets, hits, failures *mongo.Collection

	links     *link.Store
	lists     *blocklist.Lists
	providers []Provider
	recheck   time.Duration
	deadLinks DeadLinks
	now       func() time.Time
}

// New does not need MongoDB to be up.
func New(opts Options) *Patrol {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Patrol{
		db:        opts.DB,
		progress:  opts.DB.Collection(progressName),
		budgets:   opts.DB.Collection(budgetsName),
		hits:      opts.DB.Collection(hitsName),
		failures:  opts.DB.Collection(failuresName),
		links:     opts.Links,
		lists:     opts.Lists,
		providers: opts.Providers,
		recheck:   cmp.Or(opts.Recheck, day),
		deadLinks: opts.DeadLinks,
		now:       opts.Now,
	}
}

// Jobs returns a job for each provider, so that none waits for another, and one for dead links if that check is on.
func (p *Patrol) Jobs() []queue.Job {
	var jobs []queue.Job
	for _, provider := range p.providers {
		jobs = append(jobs, p.job(provider.job(), roundEvery, func(ctx context.Context) error { return p.screen(ctx, provider) }))
	}
	if p.deadLinks.Every > 0 {
		jobs = append(jobs, p.job(deadLinksJob, probeEvery, p.probeRound))
	}
	return jobs
}

func (p Provider) job() string {
	return strings.ReplaceAll(strings.ToLower(string(p.source())), "_", "-")
}

func (p *Patrol) job(name string, every time.Duration, run func(context.Context) error) queue.Job {
	return queue.Periodic(name, every, func(ctx context.Context) error { return mongodb.WithLease(ctx, p.db, name, run) })
}

func (p *Patrol) load(ctx context.Context, job string, progress any) error {
	if err := p.progress.FindOne(ctx, bson.M{"_id": job}).Decode(progress); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return fmt.Errorf("read the progress of %s: %w", job, err)
	}
	return nil
}

// resume loads a job's progress, runs work, and saves what that changed even if it failed.
func (p *Patrol) resume(ctx context.Context, job string, progress any, work func() error) error {
	if err := p.load(ctx, job, progress); err != nil {
		return err
	}
	before, err := bson.Marshal(progress)
	if err != nil {
		return err
	}
	failure := work()
	after, err := bson.Marshal(progress)
	if err == nil && !bytes.Equal(before, after) {
		_, err = p.progress.ReplaceOne(ctx, bson.M{"_id": job}, bson.Raw(after), options.Replace().SetUpsert(true))
	}
	return errors.Join(failure, err)
}
