package graph_test

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/link"
)

func TestAPageOfStatisticsMakesAsManyDatabaseCallsAsOneLink(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	workspace := auth.WorkspaceID(a.text(`{ viewer { workspace { id } } }`, nil))

	// Each link's code is its number of clicks.
	var inputs []vars
	var clicks click.Packer
	for n := 1; n <= 100; n++ {
		code := strconv.Itoa(n)
		inputs = append(inputs, vars{"url": "https://example.com/", "alias": code})
		for range n {
			clicks.Add(&click.Click{Link: link.Key("", code), Workspace: workspace, At: a.clock.Now().UnixMilli()})
		}
	}
	a.data(`mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { __typename } }`, vars{"inputs": inputs})
	require.NoError(t, a.inbox.Store(t.Context(), spool.BatchID{1}, &clicks))
	require.NoError(t, a.ledger.Fold(t.Context()))

	callsFor := func(size int) int64 {
		var got struct {
			Links struct {
				Nodes []struct {
					Code           string
					ClickCount     int
					Stats, Tablets struct{ Clicks int }
				}
			}
		}
		before := a.commands.Load()
		require.NoError(t, json.Unmarshal([]byte(a.data(`query($n: Int!) { links(first: $n) { edges { node { lastClickedAt } } nodes {
			code clickCount firstClickedAt
			stats { clicks uniqueVisitors timeline { clicks } countries { name } }
			tablets: stats(filter: {device: "tablet"}) { clicks }
		} } }`, vars{"n": size})), &got))
		require.Len(t, got.Links.Nodes, size)
		for _, node := range got.Links.Nodes {
			assert.Equal(t, node.Code, strconv.Itoa(node.ClickCount))
			assert.Equal(t, node.ClickCount, node.Stats.Clicks)
			assert.Zero(t, node.Tablets.Clicks)
		}
		return a.commands.Load() - before
	}
	one, hundred := callsFor(1), callsFor(100)
	assert.Equal(t, one, hundred)
	assert.LessOrEqual(t, hundred, int64(12))
}

func TestABulkResultKeepsItsOwnStatisticsAmongRefusedItems(t *testing.T) {
	t.Parallel()
	assert.JSONEq(t, `{"createLinks": {"results": [{"link": null}, {"link": {"code": "a", "clickCount": 0, "stats": {"clicks": 0}}}]}}`,
		newAPI(t).data(`mutation { createLinks(inputs: [{url: "ftp://example.com"}, {url: "example.com", alias: "a"}]) {
			results { link { code clickCount stats { clicks } } } } }`, nil))
}
