package cdn

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/platform/egress"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const short = "https://hop.example/sale"

// fixture is a purger in front of a CDN that notes the body of each request.
type fixture struct {
	*Purger
	t     *testing.T
	clock *testenv.Clock

	mu     sync.Mutex
	purged []string
	reply  func(http.ResponseWriter)
}

func newFixture(t *testing.T, method string) *fixture {
	t.Parallel()
	f := &fixture{t: t, clock: testenv.NewClock(time.Now().Truncate(time.Second))}
	f.answer(http.StatusOK)
	cdn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.purged = append(f.purged, string(body))
		f.reply(w)
	}))
	t.Cleanup(cdn.Close)
	db := testenv.MigratedMongo(t, Schema)
	var err error
	f.Purger, err = New(Options{
		DB: db, Client: egress.New(egress.Options{AllowPrivate: true, NoRedirects: true}), MaxAge: time.Hour,
		Request: Request{URL: cdn.URL, Method: method, Body: "{url}"}, Logger: testenv.Logger(t), Now: f.clock.Now,
	})
	require.NoError(t, err)
	return f
}

func (f *fixture) answerWith(reply func(http.ResponseWriter)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reply = reply
}

func (f *fixture) answer(status int) {
	f.answerWith(func(w http.ResponseWriter) { w.WriteHeader(status) })
}

func (f *fixture) happen(kind link.EventKind, shortURLs ...string) {
	assert.NoError(f.t, f.Consume(f.t.Context(), []link.Event{{Kind: kind, ShortURLs: shortURLs}}))
}

// after moves the clock on, runs two workers at once, and returns what they purged.
func (f *fixture) after(d time.Duration) []string {
	f.clock.Advance(d)
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() { assert.NoError(f.t, f.Job().Run(f.t.Context(), nil)) })
	}
	workers.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	purged := f.purged
	f.purged = nil
	return purged
}

func (f *fixture) waiting() int64 {
	n, err := f.purges.CountDocuments(f.t.Context(), bson.M{})
	require.NoError(f.t, err)
	return n
}

func TestEveryCodeIsPurgedOnceServersKnowAndAgainOnceTheSlowestDoes(t *testing.T) {
	f := newFixture(t, "")
	urls := []string{short, short + "2", short + "3", short + "4"}
	f.happen(link.EventCreated, short+"-new")
	f.happen(link.EventUpdated, urls[:2]...)
	f.happen(link.EventUpdated, urls[:2]...)
	f.happen(link.EventBlocked, urls[2])
	f.happen(link.EventDeleted, urls[3])

	assert.Empty(t, f.after(0))
	assert.ElementsMatch(t, urls, f.after(usualLag))
	assert.Empty(t, f.after(usualLag))
	assert.ElementsMatch(t, urls, f.after(worstLag))
	assert.Zero(t, f.waiting())
}

func TestARefusedPurgeIsRetriedAfterThePauseAskedFor(t *testing.T) {
	f := newFixture(t, "")
	f.answerWith(func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	f.happen(link.EventUpdated, short)
	assert.Len(t, f.after(usualLag), 1)
	f.answer(http.StatusOK)
	assert.Empty(t, f.after(59*time.Second))
	assert.Len(t, f.after(time.Second), 1)
	assert.Zero(t, f.waiting())
}

func TestRetriesSlowDownAndEndWhenTheCopyHasExpired(t *testing.T) {
	f := newFixture(t, "")
	f.answer(http.StatusNotFound)
	f.happen(link.EventUpdated, short)
	for _, want := range []int{1, 1, 0, 1, 0, 0, 0, 1} {
		assert.Len(t, f.after(time.Second), want)
	}
	assert.Len(t, f.after(2*time.Hour), 1)
	assert.Zero(t, f.waiting())
}

func TestACacheWithNoCopyHasNothingToPurge(t *testing.T) {
	f := newFixture(t, "PURGE")
	f.answer(http.StatusNotFound)
	f.happen(link.EventUpdated, short)
	assert.Len(t, f.after(worstLag), 1)
	assert.Zero(t, f.waiting())
}

func TestAChangeDuringAPurgeGetsItsOwn(t *testing.T) {
	f := newFixture(t, "")
	f.happen(link.EventUpdated, short)
	f.answerWith(func(http.ResponseWriter) { f.happen(link.EventBlocked, short) })
	assert.Len(t, f.after(worstLag), 1)
	f.answer(http.StatusOK)
	assert.Len(t, f.after(usualLag), 1)
}
