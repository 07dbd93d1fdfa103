package recheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/link"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const (
	deadLinksJob = "dead-links"
	// probeEvery is the pause between two rounds. In one round, a host gets requests for at most maxProbesPerHost pages.
	probeEvery       = 10 * time.Second
	maxProbesPerHost = 5
	maxParallelHosts = 8

	failuresToBreak = 3
	probeRetryDelay = time.Hour
)

// DeadLinks configures the check for dead destinations.
type DeadLinks struct {
	// Every is how often a scan of all links begins. Zero turns the check off.
	Every  time.Duration
	Client *egress.Client
}

// failure counts the failures in a row of a link that is not yet broken.
type failure struct {
	Link  link.ID   `bson:"_id"`
	URL   string    `bson:"url"`
	Count int       `bson:"count"`
	Due   time.Time `bson:"due"`
}

// probeRound retries the failing links that are due, and then continues the scan of all links.
func (c *Checker) probeRound(ctx context.Context) error {
	var at struct {
		All       scan      `bson:"all"`
		RestUntil time.Time `bson:"restUntil"`
	}
	return c.withProgress(ctx, deadLinksJob, &at, func() error {
		// Tasks may queue up behind a slow round, and must not send a host requests with no pause between them.
		if c.opts.Now().Before(at.RestUntil) {
			return nil
		}
		defer func() { at.RestUntil = c.opts.Now().Add(probeEvery) }()
		asked := map[string]int{}
		if err := c.probeFailing(ctx, asked); err != nil {
			return err
		}
		return c.scanPage(ctx, &at.All, c.opts.DeadLinks.Every, func(page []*link.Link) (int, error) { return c.probeLinks(ctx, page, asked) })
	})
}

func (c *Checker) probeFailing(ctx context.Context, asked map[string]int) error {
	now := c.opts.Now()
	due, err := mongodb.FindAll[failure](ctx, c.failures, bson.M{"due": bson.M{"$lte": now}},
		options.Find().SetSort(mongodb.Keys("due")).SetLimit(pageSize))
	if err != nil || len(due) == 0 {
		return err
	}
	ids := sliceutil.Map(due, func(f failure) link.ID { return f.Link })
	done, err := c.visitIDs(ctx, ids, func(links []*link.Link) (int, error) { return c.probeLinks(ctx, links, asked) })
	if err != nil {
		return err
	}
	// A new failure moves the due time, so a link that is still due did not fail again or was deleted.
	_, err = c.failures.DeleteMany(ctx, bson.M{"_id": bson.M{"$in": ids[:done]}, "due": bson.M{"$lte": now}})
	return err
}

// probeLinks probes links in order until a host reaches maxProbesPerHost, and returns how many links it finished.
func (c *Checker) probeLinks(ctx context.Context, links []*link.Link, asked map[string]int) (int, error) {
	byHost := map[string]map[string][]*link.Link{}
	done := len(links)
	for i, l := range links {
		destinations := l.Destinations()
		// A link with a click limit may lead to a single-use page, which a probe would use up. A mailto: address has no page.
		if l.Status(c.opts.Now()) != link.Active || l.MaxClicks > 0 || len(destinations) == 0 || destinations[0].URL != l.URL || isExample(destinations[0].Host) || c.inDeletedWorkspace(l) {
			continue
		}
		host := destinations[0].Host
		if byHost[host][l.URL] == nil {
			if asked[host] == maxProbesPerHost {
				done = i
				break
			}
			asked[host]++
		}
		if byHost[host] == nil {
			byHost[host] = map[string][]*link.Link{}
		}
		byHost[host][l.URL] = append(byHost[host][l.URL], l)
	}
	var hosts errgroup.Group
	hosts.SetLimit(maxParallelHosts)
	for _, pages := range byHost {
		hosts.Go(func() error { return c.probeHost(ctx, pages) })
	}
	if err := errors.Join(hosts.Wait(), ctx.Err()); err != nil {
		return 0, fmt.Errorf("check for dead links: %w", err)
	}
	return done, nil
}

// isExample reports whether RFC 2606 reserves a host for examples. The demo's links use such hosts,
// which have no real pages and would be marked as broken.
func isExample(host string) bool {
	return slices.ContainsFunc([]string{".example.com", ".example.net", ".example.org"}, func(reserved string) bool {
		return strings.HasSuffix("."+host, reserved)
	})
}

// probeHost asks one host for its pages, one after another.
func (c *Checker) probeHost(ctx context.Context, pages map[string][]*link.Link) error {
	for url, links := range pages {
		health := c.opts.DeadLinks.probe(ctx, url)
		for _, l := range links {
			var err error
			switch health {
			case throttled:
				return nil
			case alive:
				err = c.markAlive(ctx, l)
			case dead:
				err = c.countFailure(ctx, l)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Checker) markAlive(ctx context.Context, l *link.Link) error {
	_, err := c.failures.DeleteOne(ctx, bson.M{"_id": l.ID})
	if err == nil && l.Broken {
		_, err = c.opts.Links.SetBroken(ctx, l.ID, l.URL, false)
	}
	return err
}

func (c *Checker) countFailure(ctx context.Context, l *link.Link) error {
	if l.Broken {
		return nil
	}
	f := failure{Link: l.ID, URL: l.URL}
	if err := c.failures.FindOne(ctx, bson.M{"_id": l.ID, "url": l.URL}).Decode(&f); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return err
	}
	if c.opts.Now().Before(f.Due) {
		return nil // Failures within the retry delay count as one.
	}
	if f.Count++; f.Count >= failuresToBreak {
		_, err := c.opts.Links.SetBroken(ctx, l.ID, l.URL, true)
		return err
	}
	f.Due = c.opts.Now().Add(min(probeRetryDelay, c.opts.DeadLinks.Every))
	_, err := c.failures.ReplaceOne(ctx, bson.M{"_id": l.ID}, f, options.Replace().SetUpsert(true))
	return err
}
