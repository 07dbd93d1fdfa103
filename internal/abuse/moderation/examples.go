package moderation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/spam"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/mongodb"
)

const (
	// examplesPerSource bounds the memory and time of a training.
	examplesPerSource = 5000
	// A link that has led to the same place for this long, with no block, is taken to be harmless.
	longStanding = 30 * 24 * time.Hour
	// Such links are taken from this many points in time, lest one import be all of them.
	samplingPoints = 20
)

// examples gathers what the classifier learns from, the surest first.
func (d *Desk) examples(ctx context.Context) ([]spam.Example, error) {
	var examples []spam.Example
	for _, source := range []struct {
		bad  bool
		urls func(context.Context) ([]string, error)
	}{
		{true, d.takenDownURLs},
		{true, d.urlsOfCases(takenDown)},
		{false, d.urlsOfCases(dismissed)},
		{true, func(ctx context.Context) ([]string, error) { return d.options.Lists.Sample(ctx, examplesPerSource) }},
		{false, d.longStandingURLs},
	} {
		urls, err := source.urls(ctx)
		if err != nil {
			return nil, failure("gather examples", err)
		}
		for _, url := range urls {
			// What was dismissed may have been listed since.
			if to, problem := destination.Parse(url); problem == nil && (source.bad || len(d.options.Lists.Check(to)) == 0) {
				examples = append(examples, spam.Example{URL: to.URL, Host: to.Host, Bad: source.bad})
			}
		}
	}
	return examples, nil
}

func newestExamples() *options.FindOptionsBuilder {
	return options.Find().SetSort(mongodb.Keys("-createdAt", "-_id")).SetLimit(examplesPerSource).SetProjection(mongodb.Keys("url", "host"))
}

func (d *Desk) takenDownURLs(ctx context.Context) (urls []string, err error) {
	err = mongodb.Each(ctx, d.takedowns, bson.M{}, func(t *Takedown) error {
		if t.URL != "" || t.Host != "" {
			urls = append(urls, cmp.Or(t.URL, "https://"+destination.Bracket(t.Host)))
		}
		return nil
	}, newestExamples())
	return urls, err
}

func (d *Desk) urlsOfCases(state string) func(context.Context) ([]string, error) {
	return func(ctx context.Context) (urls []string, err error) {
		// If a link was edited while it waited, nobody knows which of its destinations was judged.
		err = mongodb.Each(ctx, d.cases, bson.M{"state": state, "formerUrl": bson.M{"$in": bson.A{nil, ""}}}, func(c *Case) error {
			urls = append(urls, c.URL)
			return nil
		}, newestExamples())
		return urls, err
	}
}

func (d *Desk) longStandingURLs(ctx context.Context) ([]string, error) {
	oldest, err := d.options.Links.Fresh(ctx, 0, 1)
	if err != nil || len(oldest) == 0 {
		return nil, err
	}
	var urls []string
	first, last := oldest[0].Mark-1, link.MarkAt(d.now().Add(-longStanding))
	for point, after := link.Mark(0), first; point < samplingPoints; point++ {
		links, err := d.options.Links.Fresh(ctx, max(after, first+(last-first)/samplingPoints*point), examplesPerSource/samplingPoints)
		if err != nil {
			return nil, err
		}
		if links = slices.DeleteFunc(links, func(l *link.Link) bool { return l.Mark > last }); len(links) == 0 {
			break
		}
		after = links[len(links)-1].Mark
		if links, err = d.unquestioned(ctx, links); err != nil {
			return nil, err
		}
		for _, l := range links {
			urls = append(urls, l.URL)
		}
	}
	return urls, nil
}

// unquestioned drops the links that are blocked or wait for review.
func (d *Desk) unquestioned(ctx context.Context, links []*link.Link) ([]*link.Link, error) {
	queued := map[link.ID]bool{}
	err := mongodb.Each(ctx, d.cases, bson.M{"_id": bson.M{"$in": idsOf(links)}, "state": waiting}, func(c *Case) error {
		queued[c.Link] = true
		return nil
	})
	return slices.DeleteFunc(links, func(l *link.Link) bool {
		return l.Blocked || queued[l.ID] || d.options.Accounts.Suspended(l.Workspace)
	}), err
}
