package moderation

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// An owner can edit a link while its case waits. The scorer brings the case up to date within
// seconds. Reading the queue and deciding do so too, so that neither depends on a worker.

// refreshNewest updates one page of the matching cases, which bounds the cost of reading a long queue.
func (svc *Service) refreshNewest(ctx context.Context, filter bson.M) error {
	cases, err := mongodb.FindAll[Case](ctx, svc.cases, filter, options.Find().SetSort(mongodb.Keys("-createdAt", "-_id")).SetLimit(pageSize))
	if err != nil {
		return err
	}
	return svc.refreshPage(ctx, cases)
}

// refreshCases updates every matching case to where its link leads now.
func (svc *Service) refreshCases(ctx context.Context, filter bson.M) error {
	var page []Case
	err := mongodb.Each(ctx, svc.cases, filter, func(c *Case) (err error) {
		if page = append(page, *c); len(page) == pageSize {
			page, err = nil, svc.refreshPage(ctx, page)
		}
		return err
	})
	if err != nil {
		return err
	}
	return svc.refreshPage(ctx, page)
}

// refreshPage updates cases from their links. The case of an erased link stays as it is.
func (svc *Service) refreshPage(ctx context.Context, cases []Case) error {
	if len(cases) == 0 {
		return nil
	}
	links, err := svc.options.Links.FindWithDestinations(ctx, linksOf(cases))
	if err != nil {
		return err
	}
	for _, c := range cases {
		if changes := c.changesTo(links[c.Link]); len(changes) > 0 {
			// The filter on url skips a case that the scorer has updated since it was read.
			if _, err := svc.cases.UpdateOne(ctx, bson.M{"_id": c.Link, "url": c.URL}, bson.M{"$set": changes}); err != nil {
				return fault.Wrap(err, "update a case")
			}
		}
	}
	return nil
}

// changesTo returns the fields in which the case differs from its link, which may be nil.
func (c Case) changesTo(l *link.Link) bson.M {
	if l == nil {
		return nil
	}
	changes := bson.M{}
	if domains := domainsOf(l); !slices.Equal(domains, c.Domains) || l.ShortURL != c.ShortURL {
		changes["domains"], changes["shortUrl"] = domains, l.ShortURL
	}
	if l.Workspace != c.Workspace {
		changes["workspace"] = l.Workspace
	}
	if all := destinationsOf(l); !slices.ContainsFunc(all, func(to destination.Destination) bool { return to.URL == c.URL }) {
		changes["url"], changes["host"] = all[0].URL, all[0].Host
		if c.FormerURL == "" {
			changes["formerUrl"] = c.URL
		}
	}
	return changes
}

func linksOf(cases []Case) []link.ID {
	return sliceutil.Map(cases, func(c Case) link.ID { return c.Link })
}
