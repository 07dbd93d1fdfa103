package store_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

func TestOnlyLargeInsertsWaitTheirTurn(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	inputs := make([]link.Input, store.LargeInsert)
	for i := range inputs {
		inputs[i].URL = linktest.Page
	}
	var held int64
	for f.InsertTurns().TryAcquire(1) {
		held++
	}

	f.MustCreateAll(inputs[1:]...)
	ctx, cancel := context.WithTimeout(f.Ctx, store.InsertReserve+200*time.Millisecond)
	defer cancel()
	_, err := f.CreateMany(ctx, f.Caller, inputs, "")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Len(t, f.ListAll(search.Query{First: 100}), store.LargeInsert-1)

	f.InsertTurns().Release(held)
	for range held + 1 {
		assert.Len(t, f.MustCreateAll(inputs...), store.LargeInsert)
	}
}

func TestAnInsertStopsWaitingWhileItStillHasTimeToSucceed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := store.WithInsertTurns(1)
		ctx, cancel := context.WithTimeout(t.Context(), mongodb.Timeout)
		defer cancel()
		started := time.Now()
		require.NoError(t, s.AwaitTurn(ctx))

		require.ErrorIs(t, s.AwaitTurn(ctx), context.DeadlineExceeded)
		assert.Equal(t, mongodb.Timeout-store.InsertReserve, time.Since(started))

		s.InsertTurns().Release(1)
		assert.NoError(t, s.AwaitTurn(ctx), "a free turn is taken, however late")
	})
}

func TestACallIsSplitOnlyWhenItsLinksHaveManyWords(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	insertsFor := func(links, keysPerStep int, title func(i int) string) (inserts int) {
		inputs := make([]link.Input, links)
		for i := range inputs {
			inputs[i] = link.Input{Settings: link.Settings{URL: fmt.Sprint(linktest.Page, i), Title: title(i)}}
		}
		watched := f.Open(f.Site.DB, store.Options{})
		watched.SetStepKeys(keysPerStep)
		watched.Collection = f.Watched(func(string) { inserts++ }).Collection
		results, err := watched.CreateMany(f.Ctx, f.Caller, inputs, "")
		require.NoError(t, err)
		for i, result := range results {
			require.NoError(t, result.Err)
			require.Equal(t, inputs[i].URL, result.Link.URL)
		}
		return inserts
	}
	order := func(i int) string { return fmt.Sprint("Order ", i) }
	wordy := func(i int) string { return strings.ReplaceAll("a# b# c# d# e# f# g# h# i# j#", "#", fmt.Sprint(i)) }
	const fewKeys = 10 * store.MinSharers

	assert.Equal(t, 1, insertsFor(link.MaxBulk, store.StepKeys, order))
	assert.Equal(t, 1, insertsFor(store.MinSharers, fewKeys, order))
	assert.Equal(t, 2, insertsFor(store.MinSharers, fewKeys, wordy))
	assert.Equal(t, 1, insertsFor(store.MinSharers, fewKeys, func(int) string { return wordy(0) }), "shared words are one key")
	assert.Equal(t, link.MaxBulk+3*store.MinSharers, f.Total())
}

// heldStore is a store whose first single link is under way until release, so the others gather behind it.
type heldStore struct {
	*linktest.Fixture
	release func()

	mu    sync.Mutex
	sizes []int
	// failure, if set, is the answer to each later insert.
	failure error
}

func holdFirstInsert(f *linktest.Fixture, wait time.Duration) *heldStore {
	started, released := make(chan struct{}), make(chan struct{})
	h := &heldStore{Fixture: f, release: sync.OnceFunc(func() { close(released) })}
	f.T.Cleanup(h.release)
	f.InsertSinglesWith(wait, func(ctx context.Context, docs []*store.Document) ([]int, error) {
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
		return f.InsertNew(ctx, docs)
	})
	go func() {
		_, _ = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page, Title: "held"}}, "")
	}()
	<-started
	return h
}

// queue starts a create, and returns once its link is in a group.
func (h *heldStore) queue(ctx context.Context, in link.Input) (result func() (link.Result, error)) {
	before := h.NewestSingle()
	result = sync.OnceValues(func() (link.Result, error) { return h.Create(ctx, h.Caller, in, "") })
	go func() { _, _ = result() }()
	testenv.Eventually(h.T, "the link is in a group", func() bool { return h.NewestSingle() != before })
	return result
}

func TestSimultaneousCreatesShareAnInsert(t *testing.T) {
	site := linktest.NewSite(t)
	site.Run("each caller gets its own link or refusal", func(t *testing.T, f *linktest.Fixture) {
		f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("old")})
		h := holdFirstInsert(f, time.Hour)
		var results []func() (link.Result, error)
		for i, alias := range []string{"first", "old", "twice", "twice", "last"} {
			results = append(results, h.queue(f.Ctx, link.Input{Settings: link.Settings{URL: fmt.Sprint(linktest.Page, i)}, Alias: &alias}))
		}
		h.release()

		for i, result := range results {
			made, err := result()
			if i == 1 || i == 3 {
				linktest.Refused(t, err, "ALIAS_TAKEN alias")
				continue
			}
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprint(linktest.Page, i), f.MustGet(made.Link.ID).URL)
		}
		assert.Equal(t, []int{5}, h.sizes)
		assert.Equal(t, 4, f.Total())
	})
	site.Run("a caller who hangs up fails no other", func(t *testing.T, f *linktest.Fixture) {
		h := holdFirstInsert(f, time.Hour)
		ctx, hangUp := context.WithCancel(f.Ctx)
		leaving, staying := h.queue(ctx, link.Input{Settings: link.Settings{URL: linktest.Page}}), h.queue(f.Ctx, link.Input{Settings: link.Settings{URL: linktest.Page}})
		hangUp()
		_, err := leaving()
		require.ErrorIs(t, err, context.Canceled)

		h.release()
		made, err := staying()
		require.NoError(t, err)
		assert.Equal(t, linktest.Page, f.MustGet(made.Link.ID).URL)
	})
	site.Run("a failure reaches every caller", func(t *testing.T, f *linktest.Fixture) {
		h := holdFirstInsert(f, time.Hour)
		h.failure = errors.New("no disk")
		results := []func() (link.Result, error){h.queue(f.Ctx, link.Input{Settings: link.Settings{URL: linktest.Page}}), h.queue(f.Ctx, link.Input{Settings: link.Settings{URL: linktest.Page}})}
		h.release()
		for _, result := range results {
			_, err := result()
			require.ErrorIs(t, err, h.failure)
		}
	})
	site.Run("an insert that hangs holds up no other", func(t *testing.T, f *linktest.Fixture) {
		holdFirstInsert(f, store.GroupWait)
		assert.Equal(t, linktest.Page, f.MustGet(f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID).URL)
	})
	site.Run("no group is a large insert", func(t *testing.T, f *linktest.Fixture) {
		h := holdFirstInsert(f, time.Hour)
		var groups []func() error
		for i := range store.LargeInsert + 1 {
			group := f.JoinGroup(f.Ctx, &store.Document{ID: link.Key("", fmt.Sprint("grouped", i))})
			groups = append(groups, group)
		}
		h.release()
		for _, group := range groups {
			require.NoError(t, group())
		}
		assert.Equal(t, []int{store.LargeInsert - 1, 2}, h.sizes)
	})
}
