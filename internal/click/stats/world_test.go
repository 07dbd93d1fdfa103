package stats_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hopline/internal/dev/linktest"
	"hopline/internal/link/store"

	_ "time/tzdata"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// tiny sizes make a few hundred clicks reach every part of the ledger.
var tiny = ledger.Sizes{Tail: 6, Chunk: 25, Unsummarised: 40, Page: 3, Round: 150, Block: 60, Copied: 1}

var everything = stats.Want{
	Breakdowns: click.EveryDimension, Visitors: true, ClickedLinks: true,
	Timelines: stats.Day, TimelineVisitors: stats.Day,
}

// world is a ledger on a real database, beside a plain list of the clicks it was given.
type world struct {
	t         *testing.T
	db        *mongo.Database
	clock     *testenv.Clock
	caller    auth.Caller
	links     *linktest.Links
	inbox     *click.Inbox
	ledger    *ledger.Ledger
	analytics *stats.Analytics
	clicks    []click.Click

	reads      atomic.Int64
	writesLeft atomic.Int64
	interrupt  atomic.Pointer[context.CancelFunc]
}

func newWorld(t *testing.T, now time.Time, sizes ledger.Sizes) *world {
	w := &world{t: t, clock: testenv.NewClock(now), caller: callerIn("acme")}
	url := testenv.MigratedMongoURL(t, store.Schema, click.Schema, ledger.Schema, conversion.Schema)
	w.db = testenv.Connect(t, url, options.Client().SetMonitor(&event.CommandMonitor{Started: w.started, Succeeded: w.succeeded}))

	lists := blocklist.New(w.db, testenv.Logger(t), w.clock.Now)
	w.links = linktest.New(t, w.db, lists, w.clock.Now, store.Options{BaseURL: "https://hop.example", Domains: linktest.Branded{"brand.example": "acme"}})
	w.inbox = click.NewInbox(w.db, w.clock.Now)
	w.ledger = ledger.New(w.db, ledger.Options{
		Inbox: w.inbox, Links: w.links.Totals, Retention: 400 * 24 * time.Hour, Now: w.clock.Now, Logger: testenv.Logger(t), Sizes: sizes,
	})
	w.analytics = stats.New(w.ledger, w.links.Totals, w.clock.Now)
	return w
}

func callerIn(workspace auth.WorkspaceID) auth.Caller {
	return auth.Caller{ID: "key-" + string(workspace), Workspace: workspace, Scopes: auth.AllScopes()}
}

var writeCommands = []string{"insert", "update", "delete"}

func (w *world) started(_ context.Context, e *event.CommandStartedEvent) {
	collection, _ := e.Command.Lookup(e.CommandName).StringValueOK()
	switch {
	case e.CommandName == "find" || e.CommandName == "aggregate":
		w.reads.Add(1)
	case slices.Contains(writeCommands, e.CommandName) && !strings.HasPrefix(collection, "leases"):
		w.writesLeft.Add(-1)
	}
}

func (w *world) succeeded(context.Context, *event.CommandSucceededEvent) {
	if interrupt := w.interrupt.Load(); interrupt != nil && w.writesLeft.Load() <= 0 {
		(*interrupt)()
	}
}

// interrupted runs work, and stops it dead after that many writes. It reports whether work got to its end.
func (w *world) interrupted(writes int, work func(context.Context) error) bool {
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	w.writesLeft.Store(int64(writes))
	w.interrupt.Store(&cancel)
	defer w.interrupt.Store(nil)
	err := work(ctx)
	if ctx.Err() == nil {
		require.NoError(w.t, err)
	}
	return err == nil
}

func (w *world) createLink(caller auth.Caller, alias string, tags ...string) link.ID {
	return w.createLinkAt(caller, link.Key("", alias), tags...)
}

func (w *world) createLinkAt(caller auth.Caller, id link.ID, tags ...string) link.ID {
	settings := link.Settings{URL: "https://example.com/", Tags: tags, ExternalID: "x-" + id.Code()}
	made, err := w.links.Create(w.t.Context(), caller, link.Input{Settings: settings, Alias: new(id.Code()), Domain: new(cmp.Or(id.Host(), "hop.example"))}, "")
	require.NoError(w.t, err)
	return made.Link.ID
}

type batch struct {
	id     spool.BatchID
	clicks []click.Click
}

// deliver stores a new batch. The clicks take the workspace of the world's caller if they have none.
func (w *world) deliver(clicks ...click.Click) batch {
	b := batch{clicks: clicks}
	rand.Read(b.id[:])
	for i := range clicks {
		if clicks[i].Workspace == "" {
			clicks[i].Workspace = w.caller.Workspace
		}
	}
	w.clicks = append(w.clicks, clicks...)
	w.redeliver(b)
	return b
}

func (w *world) redeliver(b batch) {
	var packer click.Packer
	for i := range b.clicks {
		packer.Add(&b.clicks[i])
	}
	require.NoError(w.t, w.inbox.Store(w.t.Context(), b.id, &packer))
}

func (w *world) fold() {
	require.NoError(w.t, w.ledger.Fold(w.t.Context()))
	require.NoError(w.t, w.ledger.CopyBacklog(w.t.Context()))
}

func (w *world) report(id link.ID, q stats.Query) (*stats.Report, error) {
	reports, errs := w.analytics.Links(w.t.Context(), w.caller, []stats.LinkQuery{{ID: id, Query: q}})
	return reports[0], errs[0]
}

func (w *world) clicksOn(ids ...link.ID) []click.Click {
	return slices.DeleteFunc(slices.Clone(w.clicks), func(c click.Click) bool { return !slices.Contains(ids, c.Link) })
}

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

// clicksAt returns n clicks by different people, a step apart.
func clicksAt(id link.ID, start time.Time, step time.Duration, n int) []click.Click {
	clicks := make([]click.Click, n)
	for i := range clicks {
		t := start.Add(time.Duration(i) * step).UnixMilli()
		clicks[i] = click.Click{Link: id, At: t, Visitor: visitor(t, i), Traits: click.Traits{click.Country: "GB"}}
	}
	return clicks
}

// visitor hashes a person under the day's salt, as the recorder does.
func visitor(at int64, person int) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, ledger.Floor(at, ledger.Day), " ", person))
	return binary.LittleEndian.Uint64(sum[:]) & (1<<48 - 1)
}
