package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/graph/generated"
	graphmodel "hopline/graph/model"
	"hopline/internal/click"
	"hopline/internal/dev/testenv"
)

// The labels that the two visits of [visitTwice] must get. A new dimension needs a label in each,
// and the two must differ.
var (
	plainVisit = [click.Dimensions]string{
		click.Referrer: "(direct)", click.Device: "desktop", click.Browser: "Firefox", click.OS: "Linux",
		click.Country: "(unknown)", click.City: "(unknown)", click.Variant: "(none)", click.Source: "link",
		click.Site: "(direct)", click.Channel: "direct", click.Domain: "short.example", click.UTMSource: "(none)", click.UTMMedium: "(none)",
		click.UTMCampaign: "(none)", click.UTMTerm: "(none)", click.UTMContent: "(none)",
	}
	fullVisit = [click.Dimensions]string{
		click.Referrer: "l.facebook.com", click.Device: "mobile", click.Browser: "Safari", click.OS: "iOS",
		click.Country: "CH", click.City: "Bern, CH", click.Variant: "blue", click.Source: "qr",
		click.Site: "Facebook", click.Channel: "paid", click.Domain: "go.example.com", click.UTMSource: "the destination's", click.UTMMedium: "cpc",
		click.UTMCampaign: "봄맞이 할인", click.UTMTerm: "the visitor's", click.UTMContent: "A&B",
	}
	// The visits by the code of the link that each goes to.
	visitsByCode = map[string][click.Dimensions]string{"plain": plainVisit, "full": fullVisit}
)

// bernDatabase is a city database of one node, which puts the lower half of IPv4, and so loopback, in Bern.
const bernDatabase = "\x00\x00\x11\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\xe2\x44city\x44Bern\x4ccountry_code\x42CH" +
	"\xab\xcd\xefMaxMind.com\xe4\x5bbinary_format_major_version\xa1\x02\x4anode_count\xc1\x01\x4brecord_size\xa1\x18\x4aip_version\xa1\x04"

func visitTwice(s *server) {
	const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	s.mustCreate(vars{"url": "https://example.com/", "alias": "plain"})
	domain := ask[struct{ Domain struct{ ID string } }](s.client, `mutation { it: addDomain(host: "go.example.com") { domain { id } } }`, nil).Domain
	s.must(`markDomainVerified(id: "` + domain.ID + `")`)
	s.mustCreate(vars{
		"url": "https://example.com/", "alias": "full", "domain": "go.example.com",
		"utm": vars{"source": "the link's", "medium": "cpc", "campaign": "봄맞이 할인", "content": "A&B"},
		"variants": []vars{
			{"id": "blue", "url": "https://example.com/blue?utm_source=the+destination's", "weight": 1}, {"id": "red", "url": "https://example.com/red", "weight": 0},
		},
	})
	s.location("plain", "X-Forwarded-For", "192.0.2.1")
	s.location("full?qr=1&utm_medium=email&utm_term=the%20visitor's", "Host", "go.example.com", "User-Agent", iPhone, "Referer", "https://l.facebook.com/")
}

func TestEveryDimensionReachesEveryAPI(t *testing.T) {
	t.Parallel()
	cities := filepath.Join(t.TempDir(), "cities.mmdb")
	require.NoError(t, os.WriteFile(cities, []byte(bernDatabase), 0o600))
	s := migrated(t).server(privateEgress, "--geoip-db", cities, "--base-url=http://short.example")
	endpoint := s.partner("CLICKS_RECORDED")
	visitTwice(s)

	var delivered []vars
	testenv.Eventually(t, "the webhook has both clicks", func() bool {
		delivered = endpoint.clicks()
		return len(delivered) == 2
	})
	exportedAsCSV, exportedAsJSON := s.exportedRows("clicks?format=csv"), s.exportedRows("clicks?format=jsonl")
	var spec struct {
		Components struct {
			Parameters struct {
				By struct{ Schema struct{ Enum []string } }
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(s.rest(http.MethodGet, "/api/v1/openapi.json", nil).body), &spec))

	for d := range click.Dimensions {
		names := d.Describe()
		require.NotContains(t, []string{names.Name, names.Column}, "", "dimension %d lacks a name in click's table", d)
		require.NotContains(t, []string{plainVisit[d], fullVisit[d]}, "", "give the visits of this test a %s", names.Name)
		require.NotEqual(t, plainVisit[d], fullVisit[d], "the visits must differ in %s", names.Name)

		byCode := vars{"plain": plainVisit[d], "full": fullVisit[d]}
		feed := ask[struct{ Nodes []vars }](s.client, `{ it: clicks { nodes { code `+names.Name+` } } }`, nil).Nodes
		assert.Equal(t, byCode, valuesBy(feed, "code", names.Name), "%s in the feed", names.Name)
		assert.Equal(t, byCode, valuesBy(delivered, "code", names.Name), "%s in a webhook", names.Name)
		assert.Equal(t, byCode, valuesBy(exportedAsCSV, "code", names.Column), "%s in a CSV export", names.Name)
		assert.Equal(t, byCode, valuesBy(exportedAsJSON, "code", names.Column), "%s in a JSON Lines export", names.Name)

		enum := strings.ToUpper(snakeCase(names.Name))
		breakdown := `query($filter: ClickFilter) { it: stats(filter: $filter) { slices: breakdown(dimension: ` + enum + `) { name clicks } } }`
		slicesWith := func(filter vars) []slice {
			return ask[struct{ Slices []slice }](s.client, breakdown, vars{"filter": filter}).Slices
		}
		assert.ElementsMatch(t, []slice{{plainVisit[d], 1}, {fullVisit[d], 1}}, slicesWith(vars{names.Name: nil}), "the breakdown %s", enum)
		for _, visit := range visitsByCode {
			assert.Equal(t, []slice{{visit[d], 1}}, slicesWith(vars{names.Name: strings.ToUpper(visit[d])}), "the filter %s", names.Name)
			filter := snakeCase(names.Column) + "=" + url.QueryEscape(visit[d])
			assert.Equal(t, vars{visit[d]: "1"}, valuesBy(s.exportedRows("stats?by="+names.Column+"&"+filter), "name", "clicks"), "statistics with %s", filter)
			assert.Len(t, s.exportedRows("clicks?"+filter), 1, "clicks with %s", filter)
		}

		summed := s.exportedRows("stats?format=csv&by=" + names.Column)
		assert.Equal(t, vars{plainVisit[d]: "1", fullVisit[d]: "1"}, valuesBy(summed, "name", "clicks"), "REST's breakdown by %s", names.Column)
		assert.Contains(t, spec.Components.Parameters.By.Schema.Enum, names.Column, "the parameter `by` in openapi.yaml")
	}
}

// A field that the schema has and the table lacks would answer with another dimension's values, or none.
func TestTheSchemaHasNoDimensionThatTheTableLacks(t *testing.T) {
	t.Parallel()
	var names, enums, inFilter, inEnum []string
	for d := range click.Dimensions {
		names, enums = append(names, d.Describe().Name), append(enums, strings.ToUpper(snakeCase(d.Describe().Name)))
	}
	schema := generated.NewExecutableSchema(generated.Config{}).Schema()
	for _, field := range schema.Types["ClickFilter"].Fields {
		inFilter = append(inFilter, field.Name)
	}
	for _, value := range schema.Types["Dimension"].EnumValues {
		inEnum = append(inEnum, value.Name)
	}
	assert.ElementsMatch(t, names, inFilter)
	assert.ElementsMatch(t, enums, inEnum)
	for _, field := range schema.Types["Stats"].Fields {
		if field.Type.Name() == "Slice" && field.Name != "breakdown" {
			assert.Contains(t, graphmodel.Breakdowns, field.Name)
		}
	}
}

func TestReferrersGetTheirSiteAndChannel(t *testing.T) {
	t.Parallel()
	var cases []struct{ Referer, UTMMedium, Query, Site, Channel string }
	readCases(t, "testdata/referrers.json", &cases)
	s := migrated(t).server()
	for i, c := range cases {
		s.mustCreate(vars{"url": "https://example.com/", "alias": fmt.Sprint("case", i), "utm": vars{"medium": c.UTMMedium}})
		s.location(fmt.Sprint("case", i, "?", c.Query), "Referer", c.Referer)
	}
	var feed []vars
	testenv.Eventually(t, "the clicks are counted", func() bool {
		feed = ask[struct{ Nodes []vars }](s.client, `{ it: clicks { nodes { code site channel } } }`, nil).Nodes
		return len(feed) == len(cases)
	})
	for i, c := range cases {
		assert.Contains(t, feed, vars{"code": fmt.Sprint("case", i), "site": c.Site, "channel": c.Channel}, "%+v", c)
	}
}

// exportedRows downloads an export, and returns each row's values by column.
func (c *client) exportedRows(path string) (rows []vars) {
	c.t.Helper()
	got := c.rest(http.MethodGet, "/api/v1/exports/"+path+"&bom=false", nil)
	require.Equal(c.t, http.StatusOK, got.status, got.body)
	if strings.Contains(path, "jsonl") {
		for line := range strings.Lines(got.body) {
			var row vars
			require.NoError(c.t, json.Unmarshal([]byte(line), &row))
			rows = append(rows, row)
		}
		return rows
	}
	records, err := csv.NewReader(strings.NewReader(got.body)).ReadAll()
	require.NoError(c.t, err)
	for _, record := range records[1:] {
		row := vars{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// valuesBy returns each row's value in one column, under its value in another.
func valuesBy(rows []vars, key, name string) vars {
	values := vars{}
	for _, row := range rows {
		values[fmt.Sprint(row[key])] = row[name]
	}
	return values
}

// clicks returns every click that the endpoint has received, with all its fields.
func (p *partner) clicks() (clicks []vars) {
	for _, e := range p.received() {
		var payload struct{ Data struct{ Clicks []vars } }
		require.NoError(p.t, json.Unmarshal(e.body, &payload))
		clicks = append(clicks, payload.Data.Clicks...)
	}
	return clicks
}

func snakeCase(name string) string {
	return strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(name, "_$0"))
}
