package link

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"
)

func TestOnlyLargeInsertsWaitTheirTurn(t *testing.T) {
	f := newSite(t).server(t)
	inputs := make([]Input, largeInsert)
	for i := range inputs {
		inputs[i].URL = page
	}
	var held int64
	for f.insertTurns.TryAcquire(1) {
		held++
	}

	f.createAll(inputs[1:]...)
	ctx, cancel := context.WithTimeout(f.ctx, insertReserve+200*time.Millisecond)
	defer cancel()
	_, err := f.CreateMany(ctx, f.caller, inputs, "")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Len(t, f.all(Query{First: 100}), largeInsert-1)

	f.insertTurns.Release(held)
	for range held + 1 {
		assert.Len(t, f.createAll(inputs...), largeInsert)
	}
}

func TestAnInsertStopsWaitingWhileItStillHasTimeToSucceed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Store{insertTurns: semaphore.NewWeighted(1)}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		started := time.Now()
		require.NoError(t, s.awaitTurn(ctx))

		require.ErrorIs(t, s.awaitTurn(ctx), context.DeadlineExceeded)
		assert.Equal(t, patience-insertReserve, time.Since(started))

		s.insertTurns.Release(1)
		assert.NoError(t, s.awaitTurn(ctx), "a free turn is taken, however late")
	})
}

func TestACallIsSplitOnlyWhenItsLinksHaveManyWords(t *testing.T) {
	f := newSite(t).server(t)
	insertsFor := func(links, keysPerStep int, title func(i int) string) (inserts int) {
		inputs := make([]Input, links)
		for i := range inputs {
			inputs[i] = Input{Settings: Settings{URL: fmt.Sprint(page, i), Title: title(i)}}
		}
		store := f.open(f.site.db, Options{})
		store.stepKeys = keysPerStep
		store.links = f.watched(func(string) { inserts++ }).links
		results, err := store.CreateMany(f.ctx, f.caller, inputs, "")
		require.NoError(t, err)
		for i, result := range results {
			require.NoError(t, result.Err)
			require.Equal(t, inputs[i].URL, result.Link.URL)
		}
		return inserts
	}
	order := func(i int) string { return fmt.Sprint("Order ", i) }
	wordy := func(i int) string { return strings.ReplaceAll("a# b# c# d# e# f# g# h# i# j#", "#", fmt.Sprint(i)) }
	const fewKeys = 10 * minSharers

	assert.Equal(t, 1, insertsFor(MaxBulk, stepKeys, order))
	assert.Equal(t, 1, insertsFor(minSharers, fewKeys, order))
	assert.Equal(t, 2, insertsFor(minSharers, fewKeys, wordy))
	assert.Equal(t, 1, insertsFor(minSharers, fewKeys, func(int) string { return wordy(0) }), "shared words are one key")
	assert.Equal(t, MaxBulk+3*minSharers, f.count())
}
