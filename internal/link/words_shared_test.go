package link

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

// The words searched for here are longer than a code, so that no random code begins with one.
func TestLinksMadeTogetherAreFoundByTheWordsTheyShare(t *testing.T) {
	f := newSite(t).server(t)
	campaign := func(name string) []ID {
		inputs := make([]Input, minSharers)
		for i := range inputs {
			inputs[i].URL = fmt.Sprintf("https://bookseller.example/%s/recipient%03d?utm_source=newsletter", name, i)
		}
		return idsOf(f.createAll(inputs...))
	}
	search := func(text string) []ID { return f.all(Query{First: 70, Order: Oldest, Filter: Filter{Search: text}}) }

	spring, autumn, again := campaign("springtime"), campaign("autumntime"), campaign("springtime")
	alone := f.create(Input{Settings: Settings{URL: page, Title: "Springtime"}}).ID
	assert.Len(t, f.raw(spring[7])["words"], 3, "its code, its recipient and the set")

	assert.Equal(t, slices.Concat(spring, again, []ID{alone}), search("springti"))
	assert.Equal(t, slices.Concat(spring, autumn, again), search("newsletter bookseller"))
	assert.Equal(t, autumn[7:8], search("autumntime recipient007"))
	assert.Empty(t, search("springtime autumntime"))

	f.update(autumn[0], Edit{Settings: Settings{URL: page}})
	f.update(autumn[1], Edit{Settings: Settings{Title: "edited"}})
	require.NoError(t, f.Delete(f.ctx, f.caller, autumn[2]))
	assert.Equal(t, slices.Concat(autumn[1:2], autumn[3:]), search("autumntime"))

	f.caller = newCaller()
	assert.Empty(t, search("springtime"), "another workspace")
	assert.Equal(t, campaign("springtime"), search("springtime"))
}

func TestSharedWordsGoADayAfterTheirLastLink(t *testing.T) {
	f := newSite(t).server(t)
	campaign := func(name string) []ID {
		return idsOf(f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: "https://bookseller.example/" + name}}}, minSharers)...))
	}
	setsAfter := func(wait time.Duration, word string) int64 {
		f.clock.Advance(wait)
		require.NoError(t, f.ExpiryJob(0).Run(f.ctx, nil))
		n, err := f.site.db.Collection("link_word_sets").CountDocuments(f.ctx, bson.M{"words": word})
		require.NoError(t, err)
		return n
	}
	kept, deleted := campaign("springtime"), campaign("confidential")
	_, err := f.DeleteMany(f.ctx, f.caller, deleted)
	require.NoError(t, err)

	assert.EqualValues(t, 1, setsAfter(23*time.Hour, "confidential"), "a create may still count on it")
	assert.EqualValues(t, 0, setsAfter(time.Hour, "confidential"))
	assert.Equal(t, kept, f.all(Query{First: 100, Order: Oldest, Filter: Filter{Search: "springtime"}}))

	_, err = f.Recover(f.ctx, f.caller, deleted[:1])
	require.NoError(t, err)
	again := campaign("confidential")
	assert.EqualValues(t, 1, setsAfter(48*time.Hour, "confidential"))
	assert.Equal(t, slices.Concat(deleted[:1], again), f.all(Query{First: 100, Order: Oldest, Filter: Filter{Search: "confidential"}}))
}
