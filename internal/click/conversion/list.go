package conversion

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/platform/wake"
)

// relayPage is how many conversions webhooks are given at a time.
const relayPage = 250

// Entry is a conversion as webhooks and exports show it.
type Entry struct {
	*Conversion
	// Of is its link, without the routes.
	Of     *link.Link
	Labels click.Labels
}

// moved reports whether the link is in another workspace, to which the conversion has still to follow it.
func (e Entry) moved() bool { return e.Of.Workspace != e.Workspace }

// List returns a page of the caller's conversions, newest first. It leaves out those of deleted links, so a page may be short.
func (s *Service) List(ctx context.Context, caller auth.Caller, of Selection, after string) (entries []Entry, next string, err error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	of.Workspace = caller.Workspace
	filter, index := of.query()
	page, err := paging.FindBy[*Conversion](ctx, s.store.conversions, "at", filter, paging.Request{First: paging.MaxSize, After: after}, options.Find().SetHint(index))
	if err != nil {
		return nil, "", err
	}
	if page.More {
		next = page.Cursors[len(page.Cursors)-1]
	}
	entries, err = s.describe(ctx, page.Items)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Of.Deleted || e.moved() }), next, err
}

// Currencies returns those that the caller's conversions have, in order.
func (s *Service) Currencies(ctx context.Context, caller auth.Caller, of Selection) (codes []string, err error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	of.Workspace = caller.Workspace
	filter, _ := of.query()
	err = s.store.conversions.Distinct(ctx, "currency", filter).Decode(&codes)
	slices.Sort(codes)
	return codes, fault.Wrap(err, "find the currencies of conversions")
}

func linksOf(all []*Conversion) []link.ID {
	return sliceutil.Map(all, func(c *Conversion) link.ID { return c.Link })
}

// describe leaves out the conversions of erased links.
func (s *Service) describe(ctx context.Context, all []*Conversion) (entries []Entry, err error) {
	links := map[link.ID]*link.Link{}
	if err := s.links.EachOf(ctx, linksOf(all), func(l *link.Link) { links[l.ID] = l }); err != nil {
		return nil, err
	}
	labeller := click.Labeller{DefaultDomain: s.links.Home.Base.Host}
	var scratch click.List
	var from click.Click
	for _, c := range all {
		if err := c.LoadClick(&scratch, &from); err != nil {
			return nil, err
		}
		if l := links[c.Link]; l != nil {
			entries = append(entries, Entry{Conversion: c, Of: l, Labels: labeller.Labels(&from.Traits)})
		}
	}
	return entries, nil
}

// RelayJob returns the job "conversion-relay", which hands each new conversion to consume at least once.
func (s *Service) RelayJob(consume func(context.Context, []Entry) error) queue.Job {
	return queue.Periodic("conversion-relay", time.Second, func(ctx context.Context) error {
		for {
			page, err := mongodb.FindAll[*Conversion](ctx, s.store.conversions, unsent, options.Find().SetHint(byUnsent).SetLimit(relayPage))
			if len(page) == 0 {
				return err
			}
			if err := s.relay(ctx, page, consume); err != nil {
				return err
			}
		}
	}, wake.Topic{Collection: collectionName})
}

func (s *Service) relay(ctx context.Context, page []*Conversion, consume func(context.Context, []Entry) error) error {
	entries, err := s.describe(ctx, page)
	if err != nil {
		return err
	}
	// A conversion may have been stored just after its link's erasure had passed.
	erased := slices.DeleteFunc(linksOf(page), func(id link.ID) bool {
		return id == "" || slices.ContainsFunc(entries, func(e Entry) bool { return e.Link == id })
	})
	// Likewise just after its link has moved. It then waits again, under its new id, for the new workspace's webhooks.
	moved := map[link.ID]auth.WorkspaceID{}
	for _, e := range entries {
		if e.moved() {
			moved[e.Link] = e.Of.Workspace
		}
	}
	if err := errors.Join(s.store.Anonymise(ctx, erased), s.store.Move(ctx, moved), consume(ctx, slices.DeleteFunc(entries, Entry.moved))); err != nil {
		return err
	}
	ids := sliceutil.Map(page, func(c *Conversion) string { return c.ID })
	_, err = s.store.conversions.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$unset": bson.M{"unsentSince": ""}})
	return fault.Wrap(err, "mark conversions as sent")
}
