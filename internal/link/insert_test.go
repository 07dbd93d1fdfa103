package link

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/semaphore"
)

func TestALinkIsInsertedAsTheDriverWouldEncodeIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var d document
		scramble(reflect.ValueOf(&d).Elem(), random)
		want, err := bson.Marshal(&d)
		require.NoError(t, err)
		var got bytes.Buffer
		encoder := bson.NewEncoder(bson.NewDocumentWriter(&got))
		encoder.SetRegistry(bulkRegistry)
		require.NoError(t, encoder.Encode(&d))
		require.Equal(t, want, got.Bytes())
	}
}

// scramble gives each part of v a random value, or leaves it empty.
func scramble(v reflect.Value, random *rand.Rand) {
	if !v.CanSet() || v.Kind() != reflect.Struct && random.IntN(3) == 0 {
		return
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		times := []time.Time{{}, time.Time{}.Local(), time.UnixMilli(random.Int64N(1 << 42))}
		v.Set(reflect.ValueOf(times[random.IntN(len(times))]))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			scramble(field, random)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		scramble(v.Elem(), random)
	case kind == reflect.Slice:
		n := random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			scramble(v.Index(i), random)
		}
	case kind == reflect.String:
		v.SetString(fmt.Sprint("$é\x00", random.Int()))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(random.Int64() >> random.IntN(64))
	case v.CanUint():
		v.SetUint(random.Uint64N(256))
	}
}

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
		store.inserts = f.watched(func(string) { inserts++ }).inserts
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
