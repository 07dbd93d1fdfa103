package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// tiny sizes make a few dozen clicks reach every part of the ledger.
var tiny = Sizes{Tail: 4, Chunk: 10, Unsummarised: 15, Page: 2, Round: 1000, Block: 25, Copied: 2}

// The fixture's clock stands at now, and it keeps clicks for 30 days, so from cutoff on.
var (
	now    = time.Date(2024, 6, 10, 12, 0, 0, 0, time.UTC)
	cutoff = time.Date(2024, 5, 11, 0, 0, 0, 0, time.UTC)
)

// fixture is a ledger on a real database, beside a plain list of the clicks that each stream should have.
type fixture struct {
	*Ledger
	t     *testing.T
	links *linktest.Links
	owner auth.Caller
	sent  map[Stream][]click.Click
	// unmarked is how many of the workspace's clicks an earlier release counted.
	unmarked int64

	// beforeWrite, if set, is called before each write to the database, except those for leases.
	beforeWrite atomic.Pointer[func()]
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	url := testenv.MigratedMongoURL(t, store.Schema, click.Schema, Schema)
	db := testenv.Connect(t, url, options.Client().SetMonitor(&event.CommandMonitor{Started: f.commandStarted}))
	clock, logger := testenv.NewClock(now), testenv.Logger(t)
	f.links = linktest.New(t, db, blocklist.New(db, logger, clock.Now), clock.Now, store.Options{BaseURL: "https://hop.example"})
	f.Ledger = New(db, Options{
		Inbox: click.NewInbox(db, clock.Now), Links: f.links.Totals, Retention: 30 * 24 * time.Hour, Now: clock.Now, Logger: logger, Sizes: tiny,
	})
	f.newWorkspace()
	return f
}

// newWorkspace starts afresh without a new database: later links, clicks and checks are of a new workspace.
func (f *fixture) newWorkspace() {
	f.owner = auth.Caller{ID: "key", Workspace: auth.WorkspaceID(rand.Text()), Scopes: auth.AllScopes()}
	f.sent = map[Stream][]click.Click{}
}

func (f *fixture) workspace() Stream { return OfWorkspace(f.owner.Workspace) }

// newLink returns a link in partition 0, so that a test makes the same writes whatever its links' codes.
func (f *fixture) newLink() link.ID { return f.newLinkIn(0) }

func (f *fixture) newLinkIn(partition click.Partition) link.ID {
	alias := strings.ToLower(rand.Text())
	if click.PartitionOfLink(link.Key("", alias)) != partition {
		return f.newLinkIn(partition)
	}
	made, err := f.links.Create(f.t.Context(), f.owner, link.Input{Settings: link.Settings{URL: "https://example.com/", Tags: []string{alias}}, Alias: &alias}, "")
	require.NoError(f.t, err)
	return made.Link.ID
}

func (f *fixture) commandStarted(_ context.Context, e *event.CommandStartedEvent) {
	collection, _ := e.Command.Lookup(e.CommandName).StringValueOK()
	if hook := f.beforeWrite.Load(); hook != nil && collection != "leases" && slices.Contains([]string{"insert", "update", "delete"}, e.CommandName) {
		(*hook)()
	}
}

// atWrite runs work, and calls do just before work's nth write is sent. It reports whether there was one.
func (f *fixture) atWrite(n int, do, work func()) (reached bool) {
	f.beforeWrite.Store(new(func() {
		if n--; n == 0 {
			reached = true
			f.beforeWrite.Store(nil)
			do()
		}
	}))
	defer f.beforeWrite.Store(nil)
	work()
	return reached
}

// crashes runs work, and cancels it at its nth write. It reports false if work finished with fewer writes.
func (f *fixture) crashes(n int, work func(context.Context) error) bool {
	ctx, crash := context.WithCancel(f.t.Context())
	defer crash()
	return f.atWrite(n, crash, func() {
		if err := work(ctx); ctx.Err() == nil {
			require.NoError(f.t, err)
		}
	})
}

// clicksAt returns n clicks a step apart, each by a new visitor. Every fifth is a bot's.
func clicksAt(id link.ID, start time.Time, step time.Duration, n int) []click.Click {
	clicks := make([]click.Click, n)
	for i := range clicks {
		at := start.Add(time.Duration(i) * step).UnixMilli()
		clicks[i] = click.Click{
			Link: id, At: at, Visitor: uint64(at+int64(i)) * 2654435761 % (1 << 48), Bot: i%5 == 4,
			Traits: click.Traits{click.Country: []string{"GB", "NZ", ""}[i%3]},
		}
	}
	return clicks
}

// send stores the clicks in the inbox as one batch, and returns a function that sends that batch again.
func (f *fixture) send(clicks ...[]click.Click) (again func()) {
	all := slices.Concat(clicks...)
	for _, c := range all {
		c = *c.Derived()
		f.sent[f.workspace()] = append(f.sent[f.workspace()], c)
		stream := OfLink(c.Link)
		c.Link = ""
		f.sent[stream] = append(f.sent[stream], c)
	}
	var id spool.BatchID
	rand.Read(id[:])
	workspace := f.owner.Workspace
	again = func() {
		var packer click.Packer
		for _, c := range all {
			c.Workspace = workspace
			packer.Add(&c)
		}
		require.NoError(f.t, f.Inbox.Store(f.t.Context(), id, &packer))
	}
	again()
	return again
}

func (f *fixture) fold() { require.NoError(f.t, f.Fold(f.t.Context())) }

func (f *fixture) merge() { require.NoError(f.t, f.Merge(f.t.Context())) }

func (f *fixture) head(stream Stream) *Head {
	heads, err := f.Heads(f.t.Context(), []Stream{stream})
	require.NoError(f.t, err)
	return cmp.Or(heads[stream], &Head{Stream: stream})
}

// read returns a stream's clicks as a reader gets them.
func (f *fixture) read(head *Head) (clicks []click.Click) {
	var list click.List
	for position := int64(0); position < head.Length; {
		var err error
		position, err = f.ReadFrom(f.t.Context(), head, position, math.MaxInt32, &list)
		require.NoError(f.t, err)
		for c := range list.All {
			clicks = append(clicks, *c)
		}
	}
	return clicks
}

func documentsOf[T any](f *fixture, in *mongo.Collection, stream Stream) []T {
	found, err := mongodb.FindAll[T](f.t.Context(), in, bson.M{"stream": stream}, options.Find().SetSort(mongodb.Keys("_id")))
	require.NoError(f.t, err)
	return found
}

func (f *fixture) differences() (found []Difference) {
	_, err := f.Rebuild(f.t.Context(), func(d Difference) { found = append(found, d) })
	require.NoError(f.t, err)
	return found
}

// withoutPositions returns the clicks in an order that does not depend on how they were batched, and without marks.
func withoutPositions(clicks []click.Click) []click.Click {
	sorted := append([]click.Click{}, clicks...)
	for i := range sorted {
		sorted[i].Position, sorted[i].Marks = 0, ""
	}
	slices.SortFunc(sorted, func(a, b click.Click) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Visitor, b.Visitor), cmp.Compare(a.Link, b.Link))
	})
	return sorted
}
