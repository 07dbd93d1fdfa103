package paging_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type item struct {
	ID        string    `bson:"_id"`
	List      string    `bson:"list"`
	CreatedAt time.Time `bson:"createdAt"`
}

func TestAWalkSeesEachItemOnceThroughTiesAndChanges(t *testing.T) {
	t.Parallel()
	items, start := testenv.Mongo(t).Collection("items"), time.Unix(1_700_000_000, 0)
	add := func(id, list string, second int) {
		_, err := items.InsertOne(t.Context(), item{id, list, start.Add(time.Duration(second) * time.Second)})
		require.NoError(t, err)
	}
	for i, id := range strings.Split("abcdefgh", "") {
		add(id, "ours", i/3)
	}
	add("z", "theirs", 1)

	var pages []string
	filter := bson.M{"list": "ours"}
	for request := (paging.Request{First: 2}); ; {
		page, err := paging.Find[item](t.Context(), items, filter, request)
		require.NoError(t, err)
		ids := paging.Map(page, func(i item) string { return i.ID })
		pages = append(pages, strings.Join(ids.Items, ""))
		if !ids.More {
			break
		}
		request.After = ids.Cursors[1]
		add(fmt.Sprint("new", len(pages)), "ours", 100)
		_, err = items.DeleteOne(t.Context(), bson.M{"_id": ids.Items[1]})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"hg", "fe", "dc", "ba"}, pages)
	assert.Len(t, filter, 1, "the caller's filter is left alone")

	empty, err := paging.Find[item](t.Context(), items, filter, paging.Request{})
	require.NoError(t, err)
	assert.Empty(t, empty.Items)
	assert.True(t, empty.More)
}

func TestABadRequestNamesItsField(t *testing.T) {
	t.Parallel()
	for request, field := range map[paging.Request]string{
		{First: -1}:                 "first",
		{First: paging.MaxSize + 1}: "first",
		{After: "not a cursor"}:     "after",
		{After: "YWJj"}:             "after",
		{After: "cA"}:               "after",
	} {
		_, err := paging.Find[item](t.Context(), nil, nil, request)
		require.Equal(t, fault.BadRequest, fault.CodeOf(err), request)
		assert.Equal(t, field, fault.All(err)[0].Field)
	}
}
