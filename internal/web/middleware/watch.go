package middleware

import (
	"context"
	"net/http"
	"sync"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// recheckEvery is how often a credential with open streams is checked, once for all of them.
	recheckEvery = time.Second
	// maxWatched limits how many credentials are checked for one [auth.Caller.Holder], who can create
	// any number of keys.
	maxWatched = 50
)

var errTooManyWatched = fault.New(fault.RateLimited, "You have streams open on %d keys or tokens, which is the limit. Use fewer.", maxWatched).After(5 * time.Second)

// watches holds the credentials that have streams. Its zero value is ready for use.
type watches struct {
	mu       sync.Mutex
	byHolder map[string]map[watchKey]*watch
}

// watchKey is a credential, and the rights that it gave when the streams began.
type watchKey struct{ authorization, apiKey, workspace, rights string }

// A watch checks one credential. Its context ends with the first check that fails, or with its last stream.
type watch struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	holder  string
	key     watchKey
	streams int
}

func (g *Guard) joinWatch(r *http.Request, key watchKey, caller auth.Caller) (*watch, error) {
	all, holder := &g.watches, caller.Holder()
	all.mu.Lock()
	defer all.mu.Unlock()
	w := all.byHolder[holder][key]
	if w == nil && len(all.byHolder[holder]) >= maxWatched {
		return nil, errTooManyWatched
	}
	if w == nil || w.ctx.Err() != nil {
		w = &watch{holder: holder, key: key}
		w.ctx, w.end = context.WithCancelCause(context.Background())
		all.add(w)
		go g.recheck(r.Clone(w.ctx), caller, w.end)
	}
	w.streams++
	return w, nil
}

func (g *Guard) recheck(r *http.Request, before auth.Caller, end context.CancelCauseFunc) {
	for mongodb.Pause(r.Context(), recheckEvery) == nil {
		if caller, err := g.authenticate(r, before.Address); err != nil {
			end(err)
		} else if rightsOf(before) != rightsOf(caller) {
			end(errAccessChanged)
		}
	}
}

// add needs the lock.
func (all *watches) add(w *watch) {
	if all.byHolder == nil {
		all.byHolder = map[string]map[watchKey]*watch{}
	}
	if all.byHolder[w.holder] == nil {
		all.byHolder[w.holder] = map[watchKey]*watch{}
	}
	all.byHolder[w.holder][w.key] = w
}

func (all *watches) leave(w *watch) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if w.streams--; w.streams > 0 {
		return
	}
	w.end(nil)
	if own := all.byHolder[w.holder]; own[w.key] == w {
		if delete(own, w.key); len(own) == 0 {
			delete(all.byHolder, w.holder)
		}
	}
}
