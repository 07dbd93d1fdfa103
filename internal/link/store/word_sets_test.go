package store_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
)

// The words searched for here are longer than a code, so that no random code begins with one.
func TestLinksMadeTogetherAreFoundByTheWordsTheyShare(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	createBatch := func(name string) []link.ID {
		inputs := make([]link.Input, store.MinSharers)
		for i := range inputs {
			inputs[i].URL = fmt.Sprintf("https://bookseller.example/%s/recipient%03d?utm_source=newsletter", name, i)
		}
		return linktest.IDsOf(f.MustCreateAll(inputs...))
	}
	search := func(text string) []link.ID {
		return f.ListAll(search.Query{First: 70, Order: search.Oldest, Filter: search.Filter{Search: text}})
	}

	spring, autumn, again := createBatch("springtime"), createBatch("autumntime"), createBatch("springtime")
	alone := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Title: "Springtime"}}).ID
	assert.Len(t, f.Raw(spring[7])["words"], 3, "its code, its recipient and the set")

	assert.Equal(t, slices.Concat(spring, again, []link.ID{alone}), search("springti"))
	assert.Equal(t, slices.Concat(spring, autumn, again), search("newsletter bookseller"))
	assert.Equal(t, autumn[7:8], search("autumntime recipient007"))
	assert.Empty(t, search("springtime autumntime"))

	f.MustUpdate(autumn[0], link.Edit{Settings: link.Settings{URL: linktest.Page}})
	f.MustUpdate(autumn[1], link.Edit{Settings: link.Settings{Title: "edited"}})
	require.NoError(t, f.Delete(f.Ctx, f.Caller, autumn[2], nil))
	assert.Equal(t, slices.Concat(autumn[1:2], autumn[3:]), search("autumntime"))

	f.Caller = linktest.NewCaller()
	assert.Empty(t, search("springtime"), "another workspace")
	assert.Equal(t, createBatch("springtime"), search("springtime"))
}

func TestSharedWordsGoADayAfterTheirLastLink(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	createBatch := func(name string) []link.ID {
		return linktest.IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: "https://bookseller.example/" + name}}}, store.MinSharers)...))
	}
	setsAfter := func(wait time.Duration, word string) int64 {
		f.Clock.Advance(wait)
		require.NoError(t, f.ExpiryJob(0).Run(f.Ctx, nil))
		n, err := f.Site.DB.Collection("link_word_sets").CountDocuments(f.Ctx, bson.M{"words": word})
		require.NoError(t, err)
		return n
	}
	kept, deleted := createBatch("springtime"), createBatch("confidential")
	_, err := f.DeleteMany(f.Ctx, f.Caller, deleted)
	require.NoError(t, err)

	assert.EqualValues(t, 1, setsAfter(23*time.Hour, "confidential"), "a create may still count on it")
	assert.EqualValues(t, 0, setsAfter(time.Hour, "confidential"))
	assert.Equal(t, kept, f.ListAll(search.Query{First: 100, Order: search.Oldest, Filter: search.Filter{Search: "springtime"}}))

	_, err = f.Recover(f.Ctx, f.Caller, deleted[:1])
	require.NoError(t, err)
	again := createBatch("confidential")
	assert.EqualValues(t, 1, setsAfter(48*time.Hour, "confidential"))
	assert.Equal(t, slices.Concat(deleted[:1], again), f.ListAll(search.Query{First: 100, Order: search.Oldest, Filter: search.Filter{Search: "confidential"}}))
}
