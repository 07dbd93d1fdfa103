package redirect_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link/bundle"
	"hopline/internal/platform/fault"
)

func TestABundlesPageShowsItsLinksAsText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.Bundle = func(_ context.Context, id string) (*bundle.Page, error) {
		switch id {
		case "public":
			return &bundle.Page{Name: markup, Description: markup, Entries: []bundle.Entry{
				{Title: markup, ShortURL: "https://hop.example.com/a", Destination: markup}, {ShortURL: "https://hop.example.com/b"},
			}}, nil
		case "down":
			return nil, errors.New("no database")
		default:
			return nil, fault.New(fault.NotFound, "There is no such bundle.")
		}
	}

	w := s.get("/-/b/public")
	assertShownAsText(t, w)
	assert.Regexp(t, `(?s)href="https://hop.example.com/a".*>https://hop.example.com/b<`, w.Body.String())
	assertPage(t, s.get("/-/b/private"), http.StatusNotFound)
	assertPage(t, s.get(onBrand+"/-/b/public"), http.StatusNotFound)
	assertPage(t, s.get("/-/b/down"), http.StatusServiceUnavailable)
}

// slowVisitor reads nothing of its answer for a minute.
type slowVisitor struct{ http.ResponseWriter }

func (v slowVisitor) Write(p []byte) (int, error) {
	time.Sleep(time.Minute)
	return v.ResponseWriter.Write(p)
}

func TestReadingALargeBundleCountsAsWaitingForItsTurn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.Wait = 500 * time.Millisecond
	s.opts.Bundle = func(context.Context, string) (*bundle.Page, error) {
		time.Sleep(400 * time.Millisecond) // The clock is a fake one.
		return &bundle.Page{Entries: make([]bundle.Entry, 100)}, nil
	}
	handler := s.handler()
	synctest.Test(t, func(t *testing.T) {
		visit := func(w http.ResponseWriter) {
			handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/-/b/large", nil))
		}
		var ahead sync.WaitGroup
		defer ahead.Wait()
		for range 2 {
			ahead.Go(func() { visit(slowVisitor{httptest.NewRecorder()}) })
		}
		time.Sleep(time.Second)

		w, began := httptest.NewRecorder(), time.Now()
		visit(w)
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		assert.Equal(t, s.opts.Wait, time.Since(began))
	})
}
