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
	// restored follows an undone takedown, and says nothing about the link.
	restored = "restored"
)

// Case is a link in the queue. It follows the link's edits while it waits.
// It outlives the link, so that deleting one does not hide what its workspace did.
type Case struct {
	Link      link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	ShortURL  string           `bson:"shortUrl"`
	// URL and Host are those of the destination that looked worst, or else the main one.
	URL  string `bson:"url"`
	Host string `bson:"host"`
	// FormerURL is the destination for which the link was queued, if an edit has since removed that.
	FormerURL string `bson:"formerUrl,omitempty"`
	// Domains has every host whose takedown would cover the link.
	Domains []string `bson:"domains"`
	// Reports counts all that the link has had, also before a dismissal.
	Reports  int           `bson:"reports"`
	Signals  []spam.Signal `bson:"signals"`
	QueuedAt time.Time     `bson:"createdAt"`
}

// Score is from 0 to 1, and 0 for a link that was only reported.
func (c Case) Score() float64 { return spam.Score(c.Signals) }

// Filter narrows the queue. An empty field matches everything.
type Filter struct {
	Workspace auth.WorkspaceID
	// Host beside Workspace names a [Group]. Alone, it matches any destination at or below the host.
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
func (d *Desk) Queue(ctx context.Context, caller auth.Caller, filter Filter, request paging.Request) (paging.Page[Case], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Case]{}, err
	}
	query, err := filter.query()
	if err == nil && request.After == "" {
		err = d.followNewest(ctx, query)
	}
	if err != nil {
		return paging.Page[Case]{}, err
	}
	return paging.Find[Case](ctx, d.cases, query, request)
}

// Waiting counts the links in the queue, up to 10,000, for metrics. It does not authorise.
func (d *Desk) Waiting(ctx context.Context) (int64, error) {
	count, err := d.cases.CountDocuments(ctx, bson.M{"state": waiting}, options.Count().SetLimit(mostCounted))
	return count, failure("count the queue", err)
}

// enqueue opens a case, or adds to the open one.
func (d *Desk) enqueue(ctx context.Context, l *link.Link, worst destination.Destination, signals []spam.Signal, reports int) error {
	open := bson.M{"$eq": bson.A{"$state", waiting}}
	// Without $literal, users' text would be read as an expression.
	fresh := func(value any) bson.M { return bson.M{"$literal": value} }
	keptIf := func(condition any, field string, value any) bson.M {
		return bson.M{"$cond": bson.A{condition, "$" + field, fresh(value)}}
	}
	// A report does not know which destination is at fault, and must not replace the evidence.
	evidenceStays := bson.M{"$and": bson.A{open, len(signals) == 0}}
	_, err := d.cases.UpdateByID(ctx, l.ID, bson.A{bson.M{"$set": bson.M{
		"state": waiting, "takedown": "$$REMOVE",
		"workspace": fresh(l.Workspace), "shortUrl": fresh(l.ShortURL), "domains": fresh(domainsOf(l)),
		"url":       keptIf(evidenceStays, "url", worst.URL),
		"host":      keptIf(evidenceStays, "host", worst.Host),
		"formerUrl": keptIf(evidenceStays, "formerUrl", ""),
		"signals":   keptIf(evidenceStays, "signals", signals),
		"createdAt": keptIf(open, "createdAt", d.now()),
		"cautioned": bson.M{"$ifNull": bson.A{"$cautioned", false}},
		"reports":   bson.M{"$add": bson.A{bson.M{"$ifNull": bson.A{"$reports", 0}}, reports}},
	}}}, options.UpdateOne().SetUpsert(true))
	return failure("queue a link", err)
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

// eachPage shows visit the ids of the matching cases, a page at a time. visit must make them stop matching.
func (d *Desk) eachPage(ctx context.Context, filter bson.M, visit func([]link.ID) error) error {
	for {
		found, err := mongodb.FindAll[Case](ctx, d.cases, filter, options.Find().SetLimit(sweepPage).SetProjection(bson.M{"_id": 1}))
		if err != nil || len(found) == 0 {
			return err
		}
		if err := visit(linksOf(found)); err != nil || len(found) < sweepPage {
			return err
		}
	}
}

func (d *Desk) setAll(ctx context.Context, ids []link.ID, fields bson.M) error {
	_, err := d.cases.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$set": fields})
	return failure("change the queue", err)
}
