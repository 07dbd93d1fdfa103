package store_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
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
