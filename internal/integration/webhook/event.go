package webhook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/sliceutil"
)

// Event is a kind of message. The values are the "type" of a payload.
type Event string

// The events.
const (
	LinkCreated   Event = "link.created"
	LinkUpdated   Event = "link.updated"
	LinkDeleted   Event = "link.deleted"
	LinkRecovered Event = "link.recovered"
	LinkExpired   Event = "link.expired"
	LinkBlocked   Event = "link.blocked"
	LinkUnblocked Event = "link.unblocked"
	LinkBroken    Event = "link.broken"
	// Clicks is a batch of the workspace's clicks.
	Clicks             Event = "clicks.recorded"
	ConversionRecorded Event = "conversion.recorded"
	// Test is sent by [Store.SendTest]. An endpoint cannot choose it.
	Test Event = "webhook.test"
)

const insertPage = 250

// subscribable has the events that an endpoint can choose, in the order in which it lists them.
var subscribable = []Event{LinkCreated, LinkUpdated, LinkDeleted, LinkRecovered, LinkExpired, LinkBlocked, LinkUnblocked, LinkBroken, Clicks, ConversionRecorded}

var eventOfKind = map[link.EventKind]Event{
	link.EventCreated:   LinkCreated,
	link.EventUpdated:   LinkUpdated,
	link.EventDeleted:   LinkDeleted,
	link.EventRecovered: LinkRecovered,
	link.EventExpired:   LinkExpired,
	link.EventBlocked:   LinkBlocked,
	link.EventUnblocked: LinkUnblocked,
	link.EventBroken:    LinkBroken,
}

// notice is one event, ready to be delivered.
type notice struct {
	id        string
	workspace auth.WorkspaceID
	kind      Event
	at        time.Time
	// tags are those of the link. For an edit they include the ones that it lost, so that their endpoints hear of that.
	tags []string
	// data is called only if an endpoint wants the event.
	data func() any
}

// Consume is a [link.Consumer]. It records a delivery of each event to each endpoint that wants it.
func (s *Store) Consume(ctx context.Context, events []link.Event) error {
	var notices []notice
	for _, event := range events {
		if !event.Quiet {
			tags := slices.Concat(event.Link.Tags, event.FormerTags)
			notices = append(notices, notice{event.ID(), event.Link.Workspace, eventOfKind[event.Kind], event.At, tags, func() any { return linkDataOf(event) }})
		}
	}
	return s.notify(ctx, notices)
}

// ConsumeConversions is [Store.Consume] for new conversions.
func (s *Store) ConsumeConversions(ctx context.Context, entries []conversion.Entry) error {
	return s.notify(ctx, sliceutil.Map(entries, func(e conversion.Entry) notice {
		return notice{e.ID, e.Workspace, ConversionRecorded, e.UnsentSince, e.Of.Tags, func() any { return conversionDataOf(e) }}
	}))
}

func (s *Store) notify(ctx context.Context, notices []notice) error {
	endpoints, err := s.endpointsFor(ctx, notices)
	if err != nil {
		return err
	}
	now := s.now()
	deliveries := map[*Endpoint][]*Delivery{}
	for _, n := range notices {
		payload := ""
		for _, e := range endpoints[n.workspace] {
			if !e.wants(n.kind) || n.at.Before(e.CreatedAt) || !e.covers(n.tags, n.at) {
				continue
			}
			if payload == "" {
				if payload, err = encode(n.kind, n.at, n.data()); err != nil {
					return err
				}
			}
			deliveries[e] = append(deliveries[e], e.newDelivery(n.id, n.kind, payload, now))
		}
	}
	return s.recordAll(ctx, deliveries)
}

// recordAll stores deliveries. It refunds the limit for those not stored, since the relay repeats events after a failure.
func (s *Store) recordAll(ctx context.Context, deliveries map[*Endpoint][]*Delivery) (err error) {
	var all []*Delivery
	charges, stored := map[string]*ratelimit.Charge{}, map[*Delivery]bool{}
	defer func() {
		unused := map[string]int{}
		for _, d := range all {
			if !stored[d] {
				unused[d.Endpoint] += kilobytes(d.Payload)
			}
		}
		for endpoint, n := range unused {
			charges[endpoint].Refund(ctx, n)
		}
	}()
	for e, own := range deliveries {
		if charges[e.ID], err = s.charge(ctx, e, own); err != nil {
			return err
		}
		all = append(all, own...)
	}
	// The endpoints share an event's payload in memory, until an insert makes a copy for each.
	for some := range slices.Chunk(all, insertPage) {
		_, err := s.deliveries.InsertMany(ctx, some, options.InsertMany().SetOrdered(false))
		// An event that is relayed again has the same delivery id.
		repeats, err := mongodb.Duplicates(err)
		if err != nil {
			return fmt.Errorf("record webhook deliveries: %w", err)
		}
		for i, d := range some {
			stored[d] = !slices.Contains(repeats, i)
		}
	}
	return nil
}

func (s *Store) endpointsFor(ctx context.Context, notices []notice) (map[auth.WorkspaceID][]*Endpoint, error) {
	byWorkspace := map[auth.WorkspaceID][]*Endpoint{}
	for _, n := range notices {
		byWorkspace[n.workspace] = nil
	}
	if len(byWorkspace) == 0 {
		return byWorkspace, nil
	}
	found, err := mongodb.FindAll[*Endpoint](ctx, s.endpoints, bson.M{"workspace": bson.M{"$in": slices.Collect(maps.Keys(byWorkspace))}})
	for _, e := range found {
		byWorkspace[e.Workspace] = append(byWorkspace[e.Workspace], e)
	}
	return byWorkspace, err
}
