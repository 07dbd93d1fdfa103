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
)

const (
	deadLinksJob = "dead-links"
	// probeEvery is the rest between two rounds, in each of which a host is asked for perHost pages at most.
	probeEvery  = 10 * time.Second
	perHost     = 5
	hostsAtOnce = 8

	failuresToBreak = 3
	probeAgain      = time.Hour
)

// DeadLinks configures the check for dead destinations.
type DeadLinks struct {
	// Every is how often a pass over all links begins. Zero turns the check off.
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

// probeRound tries the failing links that are due, and then goes on with the pass.
func (p *Patrol) probeRound(ctx context.Context) error {
	var at struct {
		All       pass      `bson:"all"`
		RestUntil time.Time `bson:"restUntil"`
	}
	return p.resume(ctx, deadLinksJob, &at, func() error {
		// Tasks that queued up behind a slow round must not come at a host back to back.
		if p.now().Before(at.RestUntil) {
			return nil
		}
		defer func() { at.RestUntil = p.now().Add(probeEvery) }()
		asked := map[string]int{}
		if err := p.probeFailing(ctx, asked); err != nil {
			return err
		}
		return p.step(ctx, &at.All, p.deadLinks.Every, func(page []*link.Link) (int, error) { return p.probeLinks(ctx, page, asked) })
	})
}

func (p *Patrol) probeFailing(ctx context.Context, asked map[string]int) error {
	now := p.now()
	due, err := mongodb.FindAll[failure](ctx, p.failures, bson.M{"due": bson.M{"$lte": now}},
		options.Find().SetSort(mongodb.Keys("due")).SetLimit(pageSize))
	if err != nil || len(due) == 0 {
		return err
	}
	ids := make([]link.ID, len(due))
	for i, f := range due {
		ids[i] = f.Link
	}
	done, err := p.visitIDs(ctx, ids, func(links []*link.Link) (int, error) { return p.probeLinks(ctx, links, asked) })
	if err != nil {
		return err
	}
	// What was tried and is still due did not fail again, or is gone.
	_, err = p.failures.DeleteMany(ctx, bson.M{"_id": bson.M{"$in": ids[:done]}, "due": bson.M{"$lte": now}})
	return err
}

// probeLinks tries links up to the first whose host has been asked enough, and returns how many that is.
func (p *Patrol) probeLinks(ctx context.Context, links []*link.Link, asked map[string]int) (int, error) {
	byHost := map[string]map[string][]*link.Link{}
	done := len(links)
	for i, l := range links {
		destinations := l.Destinations()
		// A capped link may lead to a page that can be opened only so often.
		if l.Status(p.now()) != link.Active || l.Capped || len(destinations) == 0 || isExample(destinations[0].Host) {
			continue
		}
		host := destinations[0].Host
		if byHost[host][l.URL] == nil {
			if asked[host] == perHost {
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
	hosts.SetLimit(hostsAtOnce)
	for _, pages := range byHost {
		hosts.Go(func() error { return p.probeHost(ctx, pages) })
	}
	if err := errors.Join(hosts.Wait(), ctx.Err()); err != nil {
		return 0, fmt.Errorf("check for dead links: %w", err)
	}
	return done, nil
}

// isExample reports whether a host is one that RFC 2606 keeps for examples, as the demo's are.
// They have no real pages, so asking would only trouble their keeper and mark the link as broken.
func isExample(host string) bool {
	return slices.ContainsFunc([]string{".example.com", ".example.net", ".example.org"}, func(reserved string) bool {
		return strings.HasSuffix("."+host, reserved)
	})
}

// probeHost asks one host for its pages, one after another.
func (p *Patrol) probeHost(ctx context.Context, pages map[string][]*link.Link) error {
	for url, links := range pages {
		health := p.deadLinks.probe(ctx, url)
		for _, l := range links {
			var err error
			switch health {
			case throttled:
				return nil
			case alive:
				err = p.heal(ctx, l)
			case dead:
				err = p.countFailure(ctx, l)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Patrol) heal(ctx context.Context, l *link.Link) error {
	_, err := p.failures.DeleteOne(ctx, bson.M{"_id": l.ID})
	if err == nil && l.Broken {
		_, err = p.links.SetBroken(ctx, l.ID, l.URL, false)
	}
	return err
}

func (p *Patrol) countFailure(ctx context.Context, l *link.Link) error {
	if l.Broken {
		return nil
	}
	f := failure{Link: l.ID, URL: l.URL}
	if err := p.failures.FindOne(ctx, bson.M{"_id": l.ID, "url": l.URL}).Decode(&f); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return err
	}
	if p.now().Before(f.Due) {
		return nil // Failures close together are one.
	}
	if f.Count++; f.Count >= failuresToBreak {
		_, err := p.links.SetBroken(ctx, l.ID, l.URL, true)
		return err
	}
	f.Due = p.now().Add(min(probeAgain, p.deadLinks.Every))
	_, err := p.failures.ReplaceOne(ctx, bson.M{"_id": l.ID}, f, options.Replace().SetUpsert(true))
	return err
}
