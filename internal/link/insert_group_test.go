package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

// heldStore is a store whose first single link is under way until release, so the others gather behind it.
type heldStore struct {
	*fixture
	release func()

	mu    sync.Mutex
	sizes []int
	// failure, if set, is the answer to each later insert.
	failure error
}

func holdFirstInsert(f *fixture, wait time.Duration) *heldStore {
	started, released := make(chan struct{}), make(chan struct{})
	h := &heldStore{fixture: f, release: sync.OnceFunc(func() { close(released) })}
	f.t.Cleanup(h.release)
	f.singles.wait = wait
	f.singles.insert = func(ctx context.Context, docs []*document) ([]int, error) {
		if docs[0].Settings.Title == "held" {
			close(started)
			<-released
			return nil, errors.New("given up")
		}
		h.mu.Lock()
		h.sizes = append(h.sizes, len(docs))
		h.mu.Unlock()
		if h.failure != nil {
			return nil, h.failure
		}
		return f.insertNew(ctx, docs)
	}
	go func() { _, _ = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page, Title: "held"}}, "") }()
	<-started
	return h
}

// queue starts a create, and returns once its link is in a group.
func (h *heldStore) queue(ctx context.Context, in Input) (result func() (Result, error)) {
	newest := func() *document {
		h.singles.mu.Lock()
		defer h.singles.mu.Unlock()
		return h.singles.newest.docs[len(h.singles.newest.docs)-1]
	}
	before := newest()
	result = sync.OnceValues(func() (Result, error) { return h.Create(ctx, h.caller, in, "") })
	go func() { _, _ = result() }()
	testenv.Eventually(h.t, "the link is in a group", func() bool { return newest() != before })
	return result
}

func TestSimultaneousCreatesShareAnInsert(t *testing.T) {
	site := newSite(t)
	site.run("each caller gets its own link or refusal", func(t *testing.T, f *fixture) {
		f.create(Input{Settings: Settings{URL: page}, Alias: new("old")})
		h := holdFirstInsert(f, time.Hour)
		var results []func() (Result, error)
		for i, alias := range []string{"first", "old", "twice", "twice", "last"} {
			results = append(results, h.queue(f.ctx, Input{Settings: Settings{URL: fmt.Sprint(page, i)}, Alias: &alias}))
		}
		h.release()

		for i, result := range results {
			made, err := result()
			if i == 1 || i == 3 {
				refused(t, err, "ALIAS_TAKEN alias")
				continue
			}
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprint(page, i), f.get(made.Link.ID).URL)
		}
		assert.Equal(t, []int{5}, h.sizes)
		assert.Equal(t, 4, f.count())
	})
	site.run("a caller who hangs up fails no other", func(t *testing.T, f *fixture) {
		h := holdFirstInsert(f, time.Hour)
		ctx, hangUp := context.WithCancel(f.ctx)
		leaving, staying := h.queue(ctx, Input{Settings: Settings{URL: page}}), h.queue(f.ctx, Input{Settings: Settings{URL: page}})
		hangUp()
		_, err := leaving()
		require.ErrorIs(t, err, context.Canceled)

		h.release()
		made, err := staying()
		require.NoError(t, err)
		assert.Equal(t, page, f.get(made.Link.ID).URL)
	})
	site.run("a failure reaches every caller", func(t *testing.T, f *fixture) {
		h := holdFirstInsert(f, time.Hour)
		h.failure = errors.New("no disk")
		results := []func() (Result, error){h.queue(f.ctx, Input{Settings: Settings{URL: page}}), h.queue(f.ctx, Input{Settings: Settings{URL: page}})}
		h.release()
		for _, result := range results {
			_, err := result()
			require.ErrorIs(t, err, h.failure)
		}
	})
	site.run("an insert that hangs holds up no other", func(t *testing.T, f *fixture) {
		holdFirstInsert(f, groupWait)
		assert.Equal(t, page, f.get(f.create(Input{Settings: Settings{URL: page}}).ID).URL)
	})
	site.run("no group is a large insert", func(t *testing.T, f *fixture) {
		h := holdFirstInsert(f, time.Hour)
		var groups []*insertGroup
		for i := range largeInsert + 1 {
			group, _ := f.singles.join(f.ctx, &document{ID: Key("", fmt.Sprint("grouped", i))})
			groups = append(groups, group)
		}
		h.release()
		for _, group := range slices.Compact(groups) {
			<-group.done
			require.NoError(t, group.err)
		}
		assert.Equal(t, []int{largeInsert - 1, 2}, h.sizes)
	})
}
