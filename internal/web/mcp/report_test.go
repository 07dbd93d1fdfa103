package mcp_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/spool"
	"hopline/internal/link"
)

// newClicked has the link "sale", with two clicks, a bot's and a sale on 31 January, and the link
// "menu", with one click late on 1 February. It is now noon on 2 February.
func newClicked(t *testing.T) *assistant {
	t.Helper()
	a := newAssistant(t)
	a.call("create_link", `{"url": "https://example.com/sale", "alias": "sale", "tags": ["shop"]}`)
	a.call("create_link", `{"url": "https://example.com/menu", "alias": "menu"}`)
	a.clock.Advance(48 * time.Hour)
	sale, menu := link.Key("", "sale"), link.Key("", "menu")
	clicks := []click.Click{
		{Link: sale, At: start.UnixMilli(), Visitor: 0x9e3779b97f4a, Traits: click.Traits{click.Country: "GB"}},
		{Link: sale, At: start.UnixMilli(), Visitor: 0x9e3779b97f4a, Traits: click.Traits{click.Country: "GB"}},
		{Link: sale, At: start.UnixMilli(), Visitor: 0x1b873593cc9e, Bot: true},
		{Link: menu, At: start.Add(35 * time.Hour).UnixMilli(), Visitor: 0x517cc1b72722, Traits: click.Traits{click.Country: "FR"}},
	}
	var packer click.Packer
	for i := range clicks {
		clicks[i].Workspace = owner.Workspace
		packer.Add(&clicks[i])
	}
	require.NoError(t, a.inbox.Store(t.Context(), spool.BatchID{1}, &packer))
	require.NoError(t, a.ledger.Fold(t.Context()))
	_, _, err := a.conversions.Record(t.Context(), owner, conversion.Input{
		ClickID: clickIDs.For(&clicks[0]), Name: "sale", ExternalID: "1", Amount: new(int64(4990)), Currency: "EUR", At: start.Add(time.Hour),
	})
	require.NoError(t, err)
	return a
}

func TestAReportHasTheWorkspacesFiguresWithRevenue(t *testing.T) {
	t.Parallel()
	const earned = `"conversions": 1, "revenue": [{"currency": "EUR", "amount": "49.90"}]`
	assert.JSONEq(t, `{
		"from": "2030-01-04T00:00:00Z", "to": "2030-02-02T12:01:00Z", "clicks": 3, "unique_visitors": 2, "bot_clicks": 1, `+earned+`,
		"timeline": [{"start": "2030-01-01T00:00:00Z", "clicks": 2, `+earned+`}, {"start": "2030-02-01T00:00:00Z", "clicks": 1}],
		"breakdowns": {"country": [{"name": "GB", "clicks": 2, `+earned+`}, {"name": "(other)", "clicks": 1}]},
		"top_links": [{"short_url": "https://go.example/sale", "url": "https://example.com/sale", "clicks": 2, `+earned+`}]
	}`, newClicked(t).call("report", `{"timeline": "month", "breakdowns": ["country"], "top_links": true, "limit": 1}`))
}

func TestAReportIsNarrowedByItsArguments(t *testing.T) {
	t.Parallel()
	a := newClicked(t)
	for arguments, clicks := range map[string]string{
		`{"link": "https://go.example/menu"}`:                "1",
		`{"tag": "shop"}`:                                    "2",
		`{"tag": "shop", "from": "2030-02-01"}`:              "0",
		`{"filter": {"country": "fr"}}`:                      "1",
		`{"from": "2000-01-01", "breakdowns": ["utm_term"]}`: "3",
		`{"to": "2030-02-01"}`:                               "3",
		`{"to": "2030-02-01", "time_zone": "Asia/Seoul"}`:    "2",
		`{"to": "2030-02-01T23:00:00Z"}`:                     "2",
	} {
		assert.Equal(t, clicks, field(t, a.call("report", arguments), "clicks"), arguments)
	}
	assert.Equal(t, "2", field(t, a.call("get_link", `{"link": "sale"}`), "clicks"))

	for arguments, cause := range map[string]string{
		`{"tag": "shpo"}`:                            "NOT_FOUND (tag): ",
		`{"link": "sale", "tag": "shop"}`:            "(link): ",
		`{"from": "last week"}`:                      `(from): "last week"`,
		`{"from": "2030-02-02", "to": "2030-01-01"}`: "Swap",
		`{"time_zone": "Mars"}`:                      "(time_zone): ",
		`{"filter": {"planet": "Mars"}}`:             "utm_source",
		`{"breakdowns": ["planet"]}`:                 "planet",
		`{"timeline": "hour"}`:                       "the limit is 400",
	} {
		a.refused("report", arguments, cause)
	}
}
