package redirect_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
)

func TestOnlyARequestThatSpendsAClickSeesACappedDestination(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("once", link.Input{Settings: link.Settings{MaxClicks: 1, Redirect: http.StatusPermanentRedirect}})

	assert.Equal(t, http.StatusOK, s.do(http.MethodHead, "/once").Code)
	assertPage(t, s.do(http.MethodOptions, "/once"), http.StatusOK)
	for _, header := range prefetches {
		assertPage(t, s.get("/once", header...), http.StatusOK)
	}
	assert.Empty(t, s.recorded())

	held := s.get("/once", "User-Agent", chatApp)
	assertPage(t, held, http.StatusOK)
	assert.Contains(t, held.Body.String(), `<form method="post"><button>Continue</button>`)
	assert.NotContains(t, held.Header().Get("Content-Security-Policy"), "form-action", "it would stop the redirect")
	assert.Len(t, s.recorded(), 1)

	w := s.do(http.MethodPost, "/once", "User-Agent", chatApp)
	assert.Equal(t, http.StatusSeeOther, w.Code)
	assert.Equal(t, http.Header{"Location": {destination}, "Cache-Control": {"private, no-store"}}, w.Header())
	assert.Len(t, s.recorded(), 2)

	assertPage(t, s.get("/once"), http.StatusGone)
	assertPage(t, s.do(http.MethodPost, "/once"), http.StatusGone)
	assertPage(t, s.get("/once", "User-Agent", chatApp), http.StatusGone)
	assert.Len(t, s.recorded(), 2)
}

func TestAPersonGoesStraightThroughACappedLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("once", link.Input{Settings: link.Settings{MaxClicks: 1, Redirect: http.StatusMovedPermanently}})

	refused := s.do(http.MethodPut, "/once")
	assertPage(t, refused, http.StatusMethodNotAllowed)
	assert.Equal(t, "GET, HEAD, POST", refused.Header().Get("Allow"))

	w := s.get("/once")
	assert.Equal(t, http.StatusMovedPermanently, w.Code)
	assert.Equal(t, http.Header{"Location": {destination}, "Cache-Control": {"private, no-store"}}, w.Header())
}

func TestACappedLinkAnswersAsMongoDBHasItNotAsItIsCached(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	s, other := siteOn(t, url), siteOn(t, url)
	s.create("docs", link.Input{Settings: link.Settings{MaxClicks: 10}})
	s.get("/docs")

	other.edit("docs", link.Edit{Settings: link.Settings{URL: "https://example.org/new"}})
	assert.Equal(t, "https://example.org/new", s.get("/docs").Header().Get("Location"))

	other.block("docs", link.Block{Source: link.SourceAdmin})
	assertPage(t, s.get("/docs"), http.StatusForbidden)
}

func TestACapIsExactAcrossServers(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	sites := []*site{siteOn(t, url), siteOn(t, url)}
	sites[0].create("ten", link.Input{Settings: link.Settings{MaxClicks: 10}})

	var redirected, gone atomic.Int64
	var visitors sync.WaitGroup
	for i := range 200 {
		visitors.Go(func() {
			switch sites[i%2].get("/ten").Code {
			case http.StatusFound:
				redirected.Add(1)
			case http.StatusGone:
				gone.Add(1)
			}
		})
	}
	visitors.Wait()

	assert.EqualValues(t, 10, redirected.Load())
	assert.EqualValues(t, 190, gone.Load())
	assert.Len(t, append(sites[0].recorded(), sites[1].recorded()...), 10)
}

func TestManyVisitorsWithinTheCapAreAdmitted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("many", link.Input{Settings: link.Settings{MaxClicks: 40}})

	var visitors sync.WaitGroup
	for range 40 {
		visitors.Go(func() { assert.Equal(t, http.StatusFound, s.get("/many").Code) })
	}
	visitors.Wait()

	assert.Equal(t, http.StatusGone, s.get("/many").Code)
}
