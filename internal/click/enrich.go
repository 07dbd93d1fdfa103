package click

import (
	"context"
	"fmt"
	"net/netip"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/platform/queue"
	"hopline/internal/visitor"
)

// JobName is the name of the queue that takes batches from the servers to the workers.
const JobName = "clicks"

// batch is a task's payload: the records of one spool file.
type batch struct {
	ID      spool.BatchID `bson:"id"`
	Records [][]byte      `bson:"records"`
}

func (b batch) payload() ([]byte, error) {
	payload, err := bson.Marshal(b)
	if err != nil {
		return nil, fmt.Errorf("encode batch %s: %w", b.ID, err)
	}
	return payload, nil
}

// Enricher turns spooled visits into clicks, by finding their value in each dimension.
type Enricher struct {
	agents *visitor.Agents
	geo    *visitor.Geo
}

// NewEnricher does no I/O.
func NewEnricher(agents *visitor.Agents, geo *visitor.Geo) *Enricher {
	return &Enricher{agents: agents, geo: geo}
}

// Job returns the workers' job, which enriches a batch and stores it in the inbox.
func (e *Enricher) Job(inbox *Inbox) queue.Job {
	return queue.Job{Name: JobName, Concurrency: 2, Run: func(ctx context.Context, payload []byte) error {
		var b batch
		if err := bson.Unmarshal(payload, &b); err != nil {
			return fmt.Errorf("decode a batch: %w", err)
		}
		ctx, cancel := context.WithTimeout(ctx, longestTimeout)
		defer cancel()
		return e.enrichAndStore(ctx, b, inbox)
	}}
}

func (e *Enricher) enrichAndStore(ctx context.Context, b batch, inbox *Inbox) error {
	find := e.finders()
	find.agent, find.referrer, find.place, find.origin = memoise(find.agent), memoise(find.referrer), memoise(find.place), memoise(find.origin)
	var visits List
	var clicks Packer
	for _, record := range b.Records {
		visits.Reset()
		if err := visits.unpackRows(record, true); err != nil {
			return fmt.Errorf("batch %s: %w", b.ID, err)
		}
		for i := range visits.Rows {
			v := &visits.Rows[i]
			c := Click{Position: int64(clicks.Len()), At: v.At, Visitor: v.Visitor}
			find.describe(&c, func(column Column) string { return visits.Text(v.Codes[column]) })
			clicks.Add(&c)
		}
	}
	return inbox.Store(ctx, b.ID, &clicks)
}

// finders read the raw texts of a visit.
type finders struct {
	agent    func(userAgent string) visitor.Agent
	referrer func(referer string) string
	place    func(network string) visitor.Place
	origin   func(network string) visitor.Origin
}

func (e *Enricher) finders() finders {
	return finders{
		agent: e.agents.Parse, referrer: visitor.Referrer,
		place:  func(network string) visitor.Place { return e.geo.Locate(addressOf(network)) },
		origin: func(network string) visitor.Origin { return visitor.OriginOf(addressOf(network)) },
	}
}

// describe gives a click all that follows from the texts of its visit, but for the [Derived] dimensions.
func (f *finders) describe(c *Click, text func(Column) string) {
	network := text(networkColumn)
	agent, place := f.agent(text(userAgentColumn)).From(f.origin(network), text(bareColumn) != ""), f.place(network)
	if brand := text(brandColumn); brand != "" && !agent.Bot {
		agent.Browser = brand
	}
	c.Bot, c.Link, c.Workspace, c.Alias = agent.Bot, link.ID(text(LinkColumn)), auth.WorkspaceID(text(WorkspaceColumn)), text(AliasColumn)
	c.Traits = Traits{
		Referrer: f.referrer(text(refererColumn)), Device: agent.Device, Browser: agent.Browser, OS: agent.OS, Country: place.Country, City: place.City,
	}
	for d := range knownAtOnce.All {
		c.Traits[d] = text(d.Column())
	}
}

// addressOf reads a spooled network, which is empty if the visitor had no address.
func addressOf(network string) netip.Addr {
	address, _ := netip.AddrFromSlice([]byte(network))
	return address
}

// memoise returns a function that calls f once for each key.
func memoise[V any](f func(string) V) func(string) V {
	results := map[string]V{}
	return func(key string) V {
		result, known := results[key]
		if !known {
			result = f(key)
			results[key] = result
		}
		return result
	}
}
