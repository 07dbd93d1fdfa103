package webhook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hopline/internal/dev/linktest"
	"hopline/internal/link/store"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/wake"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	owner    = auth.Caller{ID: "owner", Workspace: "work", Scopes: auth.AllScopes()}
	stranger = auth.Caller{ID: "stranger", Workspace: "other", Scopes: auth.AllScopes()}
	everyone = paging.Request{First: paging.MaxSize}
)

type fixture struct {
	*Store
	links     *linktest.Links
	t         *testing.T
	opts      Options
	clock     *testenv.Clock
	inbox     *click.Inbox
	suspended atomic.Bool
	// lapsed says that every maker has lost their rights.
	lapsed    atomic.Bool
	fileBytes int64
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, clock, logger := testenv.MigratedMongo(t, Schema, store.Schema), testenv.NewClock(time.Now()), testenv.Logger(t)
	links := linktest.New(t, db, blocklist.New(db, logger, clock.Now), clock.Now,
		store.Options{BaseURL: "https://hop.example", Passwords: password.New(password.Cheap), Listening: NewListeners(db).Listening})
	f := &fixture{t: t, links: links, clock: clock, inbox: click.NewInbox(db, clock.Now)}
	record := ledger.New(db, ledger.Options{Inbox: f.inbox, Links: links.Totals, Retention: 400 * 24 * time.Hour, Now: clock.Now, Logger: logger})
	f.opts = Options{
		DB: db, Links: links.Store, Ledger: record, Analytics: stats.New(record, links.Totals, clock.Now), Audit: audit.New(db, logger, clock.Now),
		Suspended: func(auth.WorkspaceID) bool { return f.suspended.Load() }, AllowPrivate: true, Logger: logger, Now: clock.Now,
		Limiter: ratelimit.New(nil, nil, clock.Now, logger),
		Quota: func(context.Context, auth.WorkspaceID, auth.UserID) (auth.Quota, error) {
			return auth.Quota{Account: "all", FileBytes: f.fileBytes}, nil
		},
		Recheck: func(context.Context, auth.WorkspaceID, string, time.Time, ...auth.Scope) error {
			if f.lapsed.Load() {
				return auth.ErrLapsed
			}
			return nil
		},
	}
	f.Store = New(f.opts)
	return f
}

// receiver is an endpoint's server. It verifies every request with the specification's library.
type receiver struct {
	*Endpoint

	mu       sync.Mutex
	secret   string
	answer   http.HandlerFunc
	messages []message
}

type message struct {
	header http.Header
	body   []byte
	Type   Event
	Data   struct {
		Link          linkBody
		ChangedFields []string
		Clicks        []clickBody
	}
}

func (m message) id() string { return m.header.Get("Webhook-Id") }

func (m message) verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	// The library reads the real clock, which a test may have left behind.
	return verifier.VerifyIgnoringTimestamp(m.body, m.header)
}

func (f *fixture) receiver(caller auth.Caller, events ...Event) *receiver {
	f.t.Helper()
	r := &receiver{answer: func(http.ResponseWriter, *http.Request) {}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // The sender was stopped.
		}
		m := message{header: request.Header, body: body}
		assert.NoError(f.t, json.Unmarshal(body, &m))
		r.mu.Lock()
		assert.NoError(f.t, m.verify(r.secret))
		r.messages = append(r.messages, m)
		answer := r.answer
		r.mu.Unlock()
		answer(w, request)
	}))
	f.t.Cleanup(server.Close)
	e, secret, err := f.Create(f.t.Context(), caller, Input{URL: server.URL + "/hook?key=private", Events: events})
	require.NoError(f.t, err)
	r.Endpoint = e
	r.useSecret(secret)
	return r
}

func (r *receiver) useSecret(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secret = secret
}

func (r *receiver) handle(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// reply takes a header's name and value, or none.
func (r *receiver) reply(status int, header ...string) {
	r.handle(func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
	})
}

// hang answers nothing until the sender leaves.
func (r *receiver) hang() {
	r.handle(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
}

func (r *receiver) got() []message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.messages)
}

func (f *fixture) link(caller auth.Caller, input link.Input) *link.Link {
	f.t.Helper()
	input.URL = "https://example.com/?a=1&b=2"
	result, err := f.links.Create(f.t.Context(), caller, input, "")
	require.NoError(f.t, err)
	return result.Link
}

// announce makes n links, and records their events.
func (f *fixture) announce(n int) {
	f.t.Helper()
	inputs := slices.Repeat([]link.Input{{Settings: link.Settings{URL: "https://example.com/"}}}, n)
	_, err := f.links.CreateMany(f.t.Context(), owner, inputs, "")
	require.NoError(f.t, err)
	f.relay()
}

func (f *fixture) relay() {
	f.t.Helper()
	require.NoError(f.t, f.links.RelayJob(f.Consume).Run(f.t.Context(), nil))
}

// send makes every attempt that is due.
func (f *fixture) send() {
	f.t.Helper()
	d := newDispatcher(f.Store)
	require.NoError(f.t, d.poll(f.t.Context()))
	d.running.Wait()
}

// work runs a worker's senders until stop is called or the test ends.
func (f *fixture) work() (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { New(f.opts).Run(ctx, new(wake.Stream)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	f.t.Cleanup(stop)
	return stop
}

func (f *fixture) log(r *receiver, status Status) []*Delivery {
	f.t.Helper()
	page, err := f.Deliveries(f.t.Context(), owner, r.ID, status, everyone)
	require.NoError(f.t, err)
	return page.Items
}

func (f *fixture) only(r *receiver) *Delivery {
	f.t.Helper()
	log := f.log(r, "")
	require.Len(f.t, log, 1)
	return log[0]
}

func (f *fixture) state(r *receiver) *Endpoint {
	f.t.Helper()
	e, err := f.Get(f.t.Context(), owner, r.ID)
	require.NoError(f.t, err)
	return e
}

func (f *fixture) edit(r *receiver, edit Edit) {
	f.t.Helper()
	_, err := f.Update(f.t.Context(), owner, r.ID, edit)
	require.NoError(f.t, err)
}

func (f *fixture) test(r *receiver) {
	f.t.Helper()
	_, err := f.SendTest(f.t.Context(), owner, r.ID)
	require.NoError(f.t, err)
	f.send()
}

// click counts n clicks on a link.
func (f *fixture) click(l *link.Link, n int) {
	f.t.Helper()
	var packer click.Packer
	for range n {
		packer.Add(&click.Click{Link: l.ID, Workspace: l.Workspace, At: f.clock.Now().UnixMilli(), Visitor: 1, Traits: click.Traits{click.Country: "GB"}})
	}
	var batch spool.BatchID
	_, _ = rand.Read(batch[:])
	require.NoError(f.t, f.inbox.Store(f.t.Context(), batch, &packer))
	require.NoError(f.t, f.opts.Ledger.Fold(f.t.Context()))
}

func (f *fixture) batch() {
	f.t.Helper()
	require.NoError(f.t, f.ClickJob().Run(f.t.Context(), nil))
}
