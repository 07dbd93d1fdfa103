package rest_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// newClickedAPI has the link "spring", with two clicks by one person on 31 January, one by
// another late on 2 February, and one by a bot.
func newClickedAPI(t *testing.T) *api {
	t.Helper()
	a := newAPI(t)
	a.create("spring")
	a.clock.Advance(72 * time.Hour)
	phone := click.Traits{click.Country: "GB", click.Device: "mobile", click.Referrer: "news.example"}
	after := func(d time.Duration) int64 { return start.Add(d).UnixMilli() }
	var packer click.Packer
	for _, c := range []click.Click{
		{At: after(time.Minute), Visitor: 0x9e3779b97f4a, Traits: phone},
		{At: after(time.Hour), Visitor: 0x9e3779b97f4a, Traits: phone},
		{At: after(2 * time.Hour), Visitor: 0x1b873593cc9e, Bot: true},
		{At: after(59*time.Hour + 30*time.Minute), Visitor: 0x517cc1b72722, Traits: click.Traits{click.Country: "FR", click.Referrer: "(direct)"}},
	} {
		c.Link, c.Workspace = link.Key("", "spring"), "acme"
		packer.Add(&c)
	}
	require.NoError(t, a.inbox.Store(t.Context(), spool.BatchID{1}, &packer))
	require.NoError(t, a.ledger.Fold(t.Context()))
	return a
}

func TestStatsCountPeopleInBuckets(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	counts := func(query string) (clicks []float64) {
		for _, point := range a.get("/links/spring/stats?" + query).is(http.StatusOK)["clicks"].([]any) {
			clicks = append(clicks, point.(map[string]any)["clicks"].(float64))
		}
		return clicks
	}

	all := a.get("/links/spring/stats").is(http.StatusOK)
	assert.Equal(t, []any{3.0, 1.0, 2.0}, []any{all["total_clicks"], all["bot_clicks"], all["unique_visitors_approx"]})
	assert.Equal(t, "2030-01-31T00:00:00Z", column(all["clicks"], "start")[0])
	assert.Equal(t, []float64{2, 0, 1, 0}, counts(""))
	assert.Equal(t, []float64{2, 1}, counts("granularity=month"))
	assert.Equal(t, []float64{1, 1}, counts("granularity=hour&from=2030-01-31T13:00:00+01:00&to=2030-01-31T14:00:00Z"))
	assert.Equal(t, []float64{0, 1}, counts("granularity=minute&to=2030-01-31T12:02:00Z"))
	assert.Equal(t, []float64{1}, counts("from=2030-02-02T12:00:00Z&to=2030-02-02"))

	a.get("/links/spring/stats?granularity=minute&from=2020-01-01").fails(http.StatusUnprocessableEntity, fault.TooComplex, "10000 points")
}

func TestTimelineDatesAreWholeDaysOfTheZone(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	const path = "/analytics/spring/timeline?start_date=2030-02-02&end_date=2030-02-03"
	a.get(path).equals(http.StatusOK, `{"data": [{"date": "2030-02-02", "clicks": 1}, {"date": "2030-02-03", "clicks": 0}]}`)
	a.get(path+"&time_zone=Asia/Dhaka").equals(http.StatusOK, `{"data": [{"date": "2030-02-02", "clicks": 0}, {"date": "2030-02-03", "clicks": 1}]}`)

	// Havana's clocks go from 23:59 to 01:00 on this day.
	a.get("/analytics/spring/timeline?start_date=2030-03-10&end_date=2030-03-10&time_zone=America/Havana").
		equals(http.StatusOK, `{"data": [{"date": "2030-03-10", "clicks": 0}]}`)
}

func TestBreakdownsSumToTheClicks(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	a.get("/analytics/spring/summary").equals(http.StatusOK,
		`{"total_clicks": 3, "unique_visitors": 2, "top_countries": [{"country": "GB", "clicks": 2}, {"country": "FR", "clicks": 1}]}`)
	a.get("/analytics/spring/referrers?limit=1").equals(http.StatusOK,
		`{"data": [{"referrer": "news.example", "clicks": 2}, {"referrer": "(other)", "clicks": 1}]}`)
	a.get("/analytics/spring/devices").equals(http.StatusOK, `{"desktop": 0, "mobile": 66.67, "tablet": 0, "unknown": 33.33}`)

	const quiet = "?start_date=2030-02-01&end_date=2030-02-01"
	a.get("/analytics/spring/summary"+quiet).equals(http.StatusOK, `{"total_clicks": 0, "unique_visitors": 0, "top_countries": []}`)
	a.get("/analytics/spring/referrers"+quiet).equals(http.StatusOK, `{"data": []}`)
	a.get("/analytics/spring/devices"+quiet).equals(http.StatusOK, `{"desktop": 0, "mobile": 0, "tablet": 0, "unknown": 0}`)
}

func TestAClickCountNeedsTheStatisticsScope(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	reader := a.as(string(auth.ReadLinks))
	const info = `{"long_url": "https://example.com/", "created_at": "2030-01-31T12:00:00Z", "click_count": `

	a.get("/urls/spring/info").equals(http.StatusOK, info+`3}`)
	reader.get("/urls/spring/info").equals(http.StatusOK, info+`null}`)
	for _, path := range []string{"/links", "/links/spring"} {
		assert.Contains(t, a.get(path).Body.String(), `"click_count":3`)
		assert.NotContains(t, reader.get(path).Body.String(), "click_count")
	}
	reader.get("/links?order=most_clicked").fails(http.StatusForbidden, fault.Forbidden, "stats:read")
}
