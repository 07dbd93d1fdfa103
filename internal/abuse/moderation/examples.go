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
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// examplesPerSource bounds the memory and time of a training.
	examplesPerSource = 5000
	// trustedAge is how long a link must have had the same destination, with no block, to be used as a good example.
	trustedAge = 30 * 24 * time.Hour
	// Good examples are sampled at samplingPoints points in time, so that they do not all come from one import.
	samplingPoints = 20
)

// examples returns the classifier's training examples, the most reliable first.
func (svc *Service) examples(ctx context.Context) ([]spam.Example, error) {
	var examples []spam.Example
	for _, source := range []struct {
		bad  bool
		urls func(context.Context) ([]string, error)
	}{
		{true, svc.takenDownURLs},
		{true, svc.urlsOfCases(takenDown)},
		{false, svc.urlsOfCases(dismissed)},
		{true, func(ctx context.Context) ([]string, error) { return svc.options.Lists.Sample(ctx, examplesPerSource) }},
		{false, svc.trustedURLs},
	} {
		urls, err := source.urls(ctx)
		if err != nil {
			return nil, fault.Wrap(err, "gather examples")
		}
		for _, url := range urls {
			// A good example is dropped if it has since been put on a block list.
			if to, problem := destination.Parse(url); problem == nil && (source.bad || len(svc.options.Lists.Check(to)) == 0) {
				examples = append(examples, spam.Example{URL: to.URL, Host: to.Host, Bad: source.bad})
			}
		}
	}
	return examples, nil
}

func newestExamples() *options.FindOptionsBuilder {
	return options.Find().SetSort(mongodb.Keys("-createdAt", "-_id")).SetLimit(examplesPerSource).SetProjection(mongodb.Keys("url", "host"))
}

func (svc *Service) takenDownURLs(ctx context.Context) (urls []string, err error) {
	err = mongodb.Each(ctx, svc.takedowns, bson.M{}, func(t *Takedown) error {
		if t.URL != "" || t.Host != "" {
			urls = append(urls, cmp.Or(t.URL, "https://"+destination.Bracket(t.Host)))
		}
		return nil
	}, newestExamples())
	return urls, err
}

func (svc *Service) urlsOfCases(state string) func(context.Context) ([]string, error) {
	return func(ctx context.Context) (urls []string, err error) {
		// If a link was edited while it waited, nobody knows which of its destinations was judged.
		err = mongodb.Each(ctx, svc.cases, bson.M{"state": state, "formerUrl": bson.M{"$in": bson.A{nil, ""}}}, func(c *Case) error {
			urls = append(urls, c.URL)
			return nil
		}, newestExamples())
		return urls, err
	}
}

func (svc *Service) trustedURLs(ctx context.Context) ([]string, error) {
	oldest, err := svc.options.Links.ScreenedAfter(ctx, 0, 1)
	if err != nil || len(oldest) == 0 {
		return nil, err
	}
	var urls []string
	first, last := oldest[0].ScreenedAt-1, link.StampAt(svc.now().Add(-trustedAge))
	for point, after := link.Stamp(0), first; point < samplingPoints; point++ {
		links, err := svc.options.Links.ScreenedAfter(ctx, max(after, first+(last-first)/samplingPoints*point), examplesPerSource/samplingPoints)
		if err != nil {
			return nil, err
		}
		if links = slices.DeleteFunc(links, func(l *link.Link) bool { return l.ScreenedAt > last }); len(links) == 0 {
			break
		}
		after = links[len(links)-1].ScreenedAt
		if links, err = svc.dropSuspicious(ctx, links); err != nil {
			return nil, err
		}
		for _, l := range links {
			urls = append(urls, l.URL)
		}
	}
	return urls, nil
}

// dropSuspicious drops the links that are blocked or wait for review.
func (svc *Service) dropSuspicious(ctx context.Context, links []*link.Link) ([]*link.Link, error) {
	queued := map[link.ID]bool{}
	err := mongodb.Each(ctx, svc.cases, bson.M{"_id": bson.M{"$in": idsOf(links)}, "state": waiting}, func(c *Case) error {
		queued[c.Link] = true
		return nil
	})
	return slices.DeleteFunc(links, func(l *link.Link) bool {
		return len(l.Blocks) > 0 || queued[l.ID] || svc.options.Workspaces.Suspended(l.Workspace)
	}), err
}
