package moderation

import (
	"context"
	"net/netip"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/spam"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// The states of a case.
const (
	waiting   = "waiting"
	dismissed = "dismissed"
	takenDown = "takenDown"
	// restored means that the takedown was undone. It is not a judgement that the link is harmless.
	restored = "restored"
)

// Case is a link's entry in the review queue. It is updated when the link is edited while it waits. It
// is kept when the link is erased, so that erasing a link does not hide what its workspace did.
// It goes only when that workspace is erased.
type Case struct {
	Link      link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	ShortURL  string           `bson:"shortUrl"`
	// URL and Host are those of the most suspicious destination, or else of the main one.
	URL  string `bson:"url"`
	Host string `bson:"host"`
	// FormerURL is the destination for which the link was queued, if an edit has since removed that.
	FormerURL string `bson:"formerUrl,omitempty"`
	// Domains has every host whose takedown would cover the link.
	Domains []string `bson:"domains"`
	// Reports counts all reports about the link, including those before a dismissal.
	Reports  int           `bson:"reports"`
	Signals  []spam.Signal `bson:"signals"`
	QueuedAt time.Time     `bson:"createdAt"`
}

// Score is from 0 to 1, and 0 for a link that was only reported.
func (c Case) Score() float64 { return spam.Score(c.Signals) }

// Filter narrows the queue. An empty field matches everything.
type Filter struct {
	Workspace auth.WorkspaceID
	// Host together with Workspace selects a [Group]. Alone, it matches any destination on that host or a subdomain.
	Host string
}

func (f Filter) query() (bson.M, error) {
	query, hostField := bson.M{"state": waiting}, "domains"
	if f.Workspace != "" {
		query["workspace"], hostField = f.Workspace, "host"
	}
	if f.Host != "" {
		host, err := canonicalHost(f.Host)
		if err != nil {
			return nil, err
		}
		query[hostField] = host
	}
	return query, nil
}

func canonicalHost(raw string) (string, error) {
	host, err := destination.Host(strings.TrimSpace(raw))
	if err != nil {
		return "", fault.New(fault.Invalid, "Give a host such as example.com, with no scheme, port or path.").On("host")
	}
	return host, nil
}

// Queue lists the links that wait, newest first. It needs [auth.Admin].
func (svc *Service) Queue(ctx context.Context, caller auth.Caller, filter Filter, request paging.Request) (paging.Page[Case], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Case]{}, err
	}
	query, err := filter.query()
	if err == nil && request.After == "" {
		err = svc.refreshNewest(ctx, query)
	}
	if err != nil {
		return paging.Page[Case]{}, err
	}
	return paging.Find[Case](ctx, svc.cases, query, request)
}

// Waiting counts the links in the queue, up to 10,000, for metrics. It does not authorise.
func (svc *Service) Waiting(ctx context.Context) (int64, error) {
	count, err := svc.cases.CountDocuments(ctx, bson.M{"state": waiting}, options.Count().SetLimit(maxCount))
	return count, fault.Wrap(err, "count the queue")
}

// enqueue opens a case, or adds to the open one.
func (svc *Service) enqueue(ctx context.Context, l *link.Link, worst destination.Destination, signals []spam.Signal, reports int) error {
	open := bson.M{"$eq": bson.A{"$state", waiting}}
	// Without $literal, users' text would be read as an expression.
	literal := func(value any) bson.M { return bson.M{"$literal": value} }
	keptIf := func(condition any, field string, value any) bson.M {
		return bson.M{"$cond": bson.A{condition, "$" + field, literal(value)}}
	}
	// A report does not say which destination is at fault, so it must not replace what the scorer found.
	evidenceStays := bson.M{"$and": bson.A{open, len(signals) == 0}}
	_, err := svc.cases.UpdateByID(ctx, l.ID, bson.A{bson.M{"$set": bson.M{
		"state": waiting, "takedown": "$$REMOVE",
		"workspace": literal(l.Workspace), "shortUrl": literal(l.ShortURL), "domains": literal(domainsOf(l)),
		"url":       keptIf(evidenceStays, "url", worst.URL),
		"host":      keptIf(evidenceStays, "host", worst.Host),
		"formerUrl": keptIf(evidenceStays, "formerUrl", ""),
		"signals":   keptIf(evidenceStays, "signals", signals),
		"createdAt": keptIf(open, "createdAt", svc.now()),
		"cautioned": bson.M{"$ifNull": bson.A{"$cautioned", false}},
		"reports":   bson.M{"$add": bson.A{bson.M{"$ifNull": bson.A{"$reports", 0}}, reports}},
	}}}, options.UpdateOne().SetUpsert(true))
	return fault.Wrap(err, "queue a link")
}

// destinationsOf returns the link's main destination, and then its other web addresses.
// An address that has no host, like tel:123, is filed under its scheme.
func destinationsOf(l *link.Link) []destination.Destination {
	if destination.IsWeb(l.URL) {
		return l.Destinations()
	}
	return append([]destination.Destination{{URL: l.URL, Host: destination.Scheme(l.URL)}}, l.Destinations()...)
}

// domainsOf returns every host whose takedown would cover the link.
func domainsOf(l *link.Link) []string {
	var domains []string
	for _, to := range l.Destinations() {
		_, notAddress := netip.ParseAddr(to.Host)
		for host, more := to.Host, true; more; more = more && notAddress != nil {
			domains = append(domains, host)
			_, host, more = strings.Cut(host, ".")
		}
	}
	return domains
}

// eachPage calls visit with the ids of the matching cases, a page at a time. visit must make them stop matching.
func (svc *Service) eachPage(ctx context.Context, filter bson.M, visit func([]link.ID) error) error {
	for {
		found, err := mongodb.FindAll[Case](ctx, svc.cases, filter, options.Find().SetLimit(pageSize).SetProjection(bson.M{"_id": 1}))
		if err != nil || len(found) == 0 {
			return err
		}
		if err := visit(linksOf(found)); err != nil || len(found) < pageSize {
			return err
		}
	}
}

func (svc *Service) setAll(ctx context.Context, ids []link.ID, fields bson.M) error {
	_, err := svc.cases.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$set": fields})
	return fault.Wrap(err, "change the queue")
}
