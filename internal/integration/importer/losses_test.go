package importer

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv/property"
	"hopline/internal/integration/exporter"
	"hopline/internal/link"
	"hopline/internal/platform/paging"
)

// aColumn is one that a generated file may have.
type aColumn struct {
	// cells has what each cell means, as [aColumn.of] would show it. Nothing can be made of one that means "".
	cells map[string]string
	of    func(*link.Link) any
	// names are those under which a report may speak of the column.
	names    string
	harmless bool
}

func day(t time.Time) string { return t.Format(time.DateOnly) }

func disabled(l *link.Link) any { return l.Disabled }

var someColumns = map[string]aColumn{
	"title": {map[string]string{"봄 sale": "봄 sale", strings.Repeat("x", 501): "", "a\x07b": ""}, func(l *link.Link) any { return l.Title }, "title", true},
	"tags":  {map[string]string{"a|b": "[a b]", "a|" + strings.Repeat("x", 65): "", `[{"id":1}]`: ""}, func(l *link.Link) any { return l.Tags }, "tags", true},
	"codes": {map[string]string{"bad code": ""}, func(l *link.Link) any { return l.Codes[1:] }, "alias", true},
	"externalId": {
		map[string]string{"007": "007", strings.Repeat("x", 256): ""}, func(l *link.Link) any { return l.ExternalID }, "externalId", true,
	},
	"metadata": {
		map[string]string{`{"a":1}`: `{"a":1}`, `"` + strings.Repeat("x", 5000) + `"`: ""}, func(l *link.Link) any { return string(l.Metadata) }, "metadata", true,
	},
	"created": {
		map[string]string{"2024년 4월 3일": "2024-04-03", "soon": "", "2099-01-01": ""}, func(l *link.Link) any { return day(l.CreatedAt) }, "createdAt", true,
	},
	"clicks":       {map[string]string{"1,234": "1234", "1.2K": "", "-1": ""}, func(l *link.Link) any { return l.ImportedClicks }, "clicks", true},
	"redirect":     {map[string]string{"301": "301", "303": "", "forever": ""}, func(l *link.Link) any { return l.Redirect }, "redirect redirectType", true},
	"forwardQuery": {map[string]string{"yes": "true", "maybe": ""}, func(l *link.Link) any { return l.ForwardQuery }, "forwardQuery", true},
	"fallbackUrl": {
		map[string]string{"https://example.com/f": "https://example.com/f", "no url": "", "https://hop.example/loop": ""}, func(l *link.Link) any { return l.FallbackURL }, "fallbackUrl", true,
	},
	"startsAt": {map[string]string{"2020-01-02": "2020-01-02", "soon": ""}, func(l *link.Link) any { return day(l.StartsAt) }, "startsAt", false},
	"expiresAt": {
		map[string]string{"2030-01-02": "2030-01-02", "2021-01-02": "2021-01-02", "soon": ""}, func(l *link.Link) any { return day(l.ExpiresAt) }, "expiresAt", false,
	},
	"maxClicks":        {map[string]string{"5000": "5000", "many": ""}, func(l *link.Link) any { return l.MaxClicks }, "maxClicks", false},
	"status":           {map[string]string{"expired": "true", "paused": "true", "deleted": "", "odd": ""}, disabled, "status disabled expiresAt", false},
	"password":         {map[string]string{"hunter2": "true"}, disabled, "password disabled", false},
	"is_banned":        {map[string]string{"1": "true"}, disabled, "is_banned disabled", false},
	"hasRedirectRules": {map[string]string{"true": ""}, func(l *link.Link) any { return l.Rules }, "hasRedirectRules", true},
	"recipient":        {map[string]string{"A": ""}, func(*link.Link) any { return nil }, "recipient", true},
}

// fileOf writes the rows as CSV or JSON Lines, and returns the line of the first.
func fileOf(t *rapid.T, columns []string, rows []map[string]string) (file string, firstLine int) {
	var text strings.Builder
	if rapid.Bool().Draw(t, "JSON") {
		for _, row := range rows {
			object := map[string]any{}
			for name, cell := range row {
				if object[name] = cell; name == "metadata" {
					object[name] = json.RawMessage(cell)
				}
			}
			require.NoError(t, json.NewEncoder(&text).Encode(object))
		}
		return text.String(), 1
	}
	w := csv.NewWriter(&text)
	w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter")
	table := [][]string{columns}
	for _, row := range rows {
		var cells []string
		for _, name := range columns {
			cells = append(cells, row[name])
		}
		table = append(table, cells)
	}
	require.NoError(t, w.WriteAll(table))
	return text.String(), 2
}

func TestARowArrivesWithEveryFieldOrIsInTheReport(t *testing.T) {
	t.Parallel()
	s, made := newSite(t), 0
	property.Check(t, func(t *rapid.T) {
		s.caller = newCaller()
		columns := rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(someColumns))), 1, 6, rapid.ID).Draw(t, "columns")
		rows := make([]map[string]string, rapid.IntRange(1, 4).Draw(t, "rows"))
		for i := range rows {
			made++
			rows[i] = map[string]string{"url": "https://example.com/", "code": fmt.Sprint("row", made)}
			for _, name := range columns {
				if cell := rapid.SampledFrom(append(slices.Sorted(maps.Keys(someColumns[name].cells)), "")).Draw(t, name); cell != "" {
					rows[i][name] = cell
				}
			}
			// A link that is here already keeps the date on which it was made.
			if rows[i]["created"] == "" && rapid.Bool().Draw(t, "here already") {
				s.create(s.caller, rows[i]["code"], link.Input{Settings: link.Settings{URL: "https://example.com/", Title: "Ours"}})
			}
		}
		file, firstLine := fileOf(t, append(columns, "url", "code"), rows)
		done := s.imported(file, Settings{OnConflict: rapid.SampledFrom([]Conflict{Skip, Update}).Draw(t, "conflicts")})
		problems, err := s.Problems(t.Context(), s.caller, done.ID, paging.Request{First: 100})
		require.NoError(t, err)

		for i, outcome := range s.result(done.ID, "hoplineOutcome") {
			report, row := "", rows[i]
			for _, p := range problems.Items {
				if p.Line == firstLine+i {
					report += p.Field + " " + p.Message + "\n"
				}
			}
			if outcome == "FAILED" || outcome == "SKIPPED" {
				require.NotEmpty(t, report)
				harmful := func(name string) bool { return row[name] != "" && !someColumns[name].harmless }
				require.True(t, slices.ContainsFunc(columns, harmful), "harmless cells have cost the link: %s", report)
				continue
			}
			arrived := s.link(row["code"])
			if status := arrived.Status(s.clock.Now()); status != link.Active {
				require.Regexp(t, "disabled|expired", report, status)
			}
			for _, name := range columns {
				column := someColumns[name]
				want, got := column.cells[row[name]], fmt.Sprint(column.of(arrived))
				if row[name] == "" || want != "" && got == want {
					continue
				}
				said := cmp.Or(map[string]string{"recipient": strings.Join(done.Remarks, " ")}[name], report)
				require.Regexp(t, strings.ReplaceAll(column.names, " ", "|"), said, "%s arrived as %.50q", name, got)
			}
		}
		require.NoError(t, s.Delete(t.Context(), s.caller, done.ID))
	})
}

func TestWhatARowKeepsAndLoses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const page = "https://example.com/"

	s.step("a long title is cut, and a bad total left out unless a limit depends on it", func(t *testing.T, s *site) {
		done := s.imported("code,url,title,clicks,maxClicks\nlong,"+page+","+strings.Repeat("가", 600)+",1.2K,\ncapped,"+page+",,1.2K,5\n", Settings{})
		assert.Equal(t, []string{"2 CREATED", "2 CREATED INVALID", "3 FAILED INVALID"}, s.problems(done.ID))
		assert.Equal(t, strings.Repeat("가", 500), s.link("long").Title)
	})

	s.step("Shlink's query forwarding comes along, and its rules and domain are reported", func(t *testing.T, s *site) {
		done := s.imported(`{"shortUrls":{"data":[{"shortCode":"shlink","shortUrl":"https://old.example/shlink","longUrl":"`+page+`",
			"forwardQuery":true,"hasRedirectRules":true,"crawlable":false,"meta":{"maxVisits":9}}]}}`, Settings{})
		assert.True(t, s.link("shlink").ForwardQuery)
		assert.Contains(t, s.result(done.ID, "hoplineMessage")[0], "hasRedirectRules")
		assert.Equal(t, []string{
			"These columns are not imported: hasRedirectRules, crawlable.",
			"The workspace has not verified old.example, so its links go to the default domain.",
		}, done.Remarks)

		to := newSite(t)
		to.imported(s.resultFile(done.ID), Settings{})
		assert.Equal(t, 9, to.link("shlink").MaxClicks, "from the result too")
	})

	s.step("metadata keeps its type", func(t *testing.T, s *site) {
		values := []string{`"hello"`, `"123"`, `"{\"a\":1}"`, `"null"`, `""`, `-5`, `true`, `["x"]`}
		for i, value := range values {
			s.create(s.caller, fmt.Sprint("meta", i), link.Input{Settings: link.Settings{URL: page, Metadata: link.JSON(value)}})
		}
		for _, format := range []exporter.Format{exporter.CSV, exporter.JSONLines} {
			to := newSite(t)
			assert.Empty(t, to.problems(to.imported(s.exportLinks(s.caller, format), Settings{}).ID))
			for i, value := range values {
				assert.Equal(t, value, string(to.link(fmt.Sprint("meta", i)).Metadata), format)
			}
		}
		s.imported(`{"url":"`+page+`","code":"plain","metadata":"123"}`, Settings{})
		assert.Equal(t, `"123"`, string(s.link("plain").Metadata))
	})

	s.step("a person's row enables a link, and an export only with restrictions lifted", func(t *testing.T, s *site) {
		l := s.create(s.caller, "paused", link.Input{Settings: link.Settings{URL: page}})
		export := s.exportLinks(s.caller, exporter.CSV)
		disable := func() {
			_, err := s.links.Update(t.Context(), s.caller, l.ID, link.Edit{Settings: link.Settings{Disabled: true}})
			require.NoError(t, err)
		}
		disable()
		done := s.imported(export, Settings{OnConflict: Update})
		assert.Contains(t, s.result(done.ID, "hoplineMessage")[0], "stays disabled")
		s.imported("code,url,title\npaused,"+page+",No status\n", Settings{OnConflict: Update})
		s.imported("slashtag,destination,status\npaused,"+page+",active\n", Settings{OnConflict: Update})
		s.imported(s.resultFile(s.imported(`{"code":"paused","url":"`+page+`","status":"active"}`, Settings{}).ID), Settings{OnConflict: Update})
		assert.True(t, s.link("paused").Disabled)

		assert.Equal(t, Counts{Updated: 1}, s.imported(export, Settings{OnConflict: Update, LiftRestrictions: true}).Counts)
		assert.False(t, s.link("paused").Disabled)
		disable()
		assert.Equal(t, Counts{Updated: 1}, s.imported("code,url,status\npaused,"+page+",active\n", Settings{OnConflict: Update}).Counts)
		assert.False(t, s.link("paused").Disabled)
	})
}
