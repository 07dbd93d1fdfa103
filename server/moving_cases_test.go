package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// caseSettings are those that a file has to be asked for.
type caseSettings struct{ encoding, dateOrder string }

type importCase struct {
	// refusal has the words of the message that the file gets without settings. One that has no settings stays refused.
	refusal  []string
	settings caseSettings
	// links has every link that arrives, as [caseLink.String] writes it, with * for a generated code.
	links []string
	// report has words of what is said about rows and columns. Without any, nothing may be said.
	report []string
}

var needsEncoding = []string{"Line 2 is not UTF-8", "encoding"}

var importCases = map[string]importCase{
	// Its line 2 is UTF-8 by chance.
	"cp1252.csv": {[]string{"Line 3 is not UTF-8", "encoding"}, caseSettings{encoding: "windows-1252"}, []string{"cp1252-1 /1 NESCAFÉ® deals", "cp1252-2 /2 Crème – 5 €"}, nil},
	"cp1254.csv": {needsEncoding, caseSettings{encoding: "windows-1254"}, []string{
		"cp1254-1 /1 Bakı şöbü", "cp1254-2 /2 İş günü, yağış", "cp1254-3 /sat%C4%B1%C5%9F x", "satış /4 x",
	}, nil},
	"cp1251.csv": {needsEncoding, caseSettings{encoding: "windows-1251"}, []string{
		"cp1251-1 /1 Весенняя распродажа", "cp1251-2 /2 Я и он", "cp1251-3 /%D0%B0%D0%BA%D1%86%D0%B8%D1%8F x", "акция /4 x",
	}, nil},
	"cp949-short.csv": {needsEncoding, caseSettings{encoding: "euc-kr"}, []string{
		"cp949-short-1 /1 봄", "cp949-short-2 /2 A동 2층 menu", "cp949-short-3 /k2 x", "k2 /4 x",
	}, nil},
	"sjis.csv": {needsEncoding, caseSettings{encoding: "shift_jis"}, []string{
		"sjis-1 /1 春のセール", "sjis-2 /2 表示", "sjis-3 /%E3%82%BB%E3%83%BC%E3%83%AB x", "セール /4 x",
	}, nil},
	"yy-first.csv": {[]string{"24.04.03 on line 2", "year", "date order"}, caseSettings{dateOrder: "YMD"}, []string{
		"yy1 /1 made 2024-04-03 00:00:00 until 2027-03-15", "yy2 /2 made 2025-11-20 00:00:00 until 2027-06-30",
	}, nil},
	"korean-dates.csv": {[]string{"03/04/2024 on line 6", "date order"}, caseSettings{dateOrder: "DMY"}, []string{
		"kd1 /1 made 2024-04-03 00:00:00", "kd2 /2 made 2024-04-03 15:04:05", "kd3 /3 made 2024-04-03 00:00:00",
		"kd4 /4 made 2024-04-03 00:00:00", "kd5 /5 made 2024-04-03 00:00:00", "kd6 /6 made 2024-04-03 00:00:00",
	}, nil},
	"korean-headers.csv":    {links: []string{"* /1"}, report: []string{"not imported: 단축 코드, 제목, 만료일"}},
	"list-in-column-B.xlsx": {links: []string{"* /b1", "* /b2"}},
	"hyperlink-formula.xlsx": {
		links:  []string{"xf1 /f1", "xf2 /f2", "xf3 /p/xf3", "xf4 /p/xf4", "xf5 /p/xf5", "xf7 /?c=xf7"},
		report: []string{"https://example.com/shown", "another address"},
	},
	"merged-tags.xlsx":        {links: []string{"xm1 /1 [spring]", "xm2 /2 [spring]"}},
	"bitly-selection.csv":     {links: []string{"b-sel,3aaaBB1 /1 4 clicks", "3aaaBB2 /2 4 clicks"}, report: []string{"not verified old.example"}},
	"bitly-2col-noheader.csv": {refusal: []string{"Which column is the destination", "https://old.example/2colAA1", "https://example.com/long-1"}},
	"shlink-encoded-code.csv": {links: []string{"한글 /1 T [help] 19 clicks made 2022-10-27 02:54:41"}, report: []string{"cannot have '+'"}},
	"rebrandly-slashtag.csv":  {links: []string{"rb-two /2 Two 142 clicks"}, report: []string{"not verified old.example"}},
	"tinyurl-api.json":        {links: []string{"tiny-one /1 made 2023-01-02 03:04:05"}, report: []string{"The link was deleted"}},
	"snapp.csv":               {links: []string{"sn-one /1 61 clicks made 2024-08-15 19:03:56 disabled"}, report: []string{"had a password"}},
	"golink.jsonl":            {links: []string{"go-wiki https://wiki.example.com/ 1 clicks made 2022-05-31 20:04:44"}, report: []string{"template {{if .Path}}"}},
	"yourls-api.json": {
		links:  []string{"ya1 /1 One 3 clicks made 2020-01-02 03:04:05", "ya2 /2 Two 3 clicks made 2020-01-02 03:04:05"},
		report: []string{"not imported: ip"},
	},
	"yourls-phpmyadmin.json": {links: []string{"yp1 /1 One 3 clicks made 2020-01-02 03:04:05"}, report: []string{"not imported: ip"}},
	"yourls-noheader.csv": {
		links:  []string{"yn1 /1 One 3 clicks made 2020-01-02 03:04:05", "yn2 /2 Two made 2020-01-02 03:04:05"},
		report: []string{"not imported: Column 5"},
	},
	"yourls-mysqldump.sql": {refusal: []string{"SQL", "YOURLS", "phpMyAdmin"}},
	"netlify_redirects":    {refusal: []string{"_redirects file of Netlify"}},
}

type caseLink struct {
	URL, Title, Status string
	Codes, Tags        []string
	CreatedAt          time.Time
	ExpiresAt          *time.Time
	ImportedClicks     int
}

// String has what the link has.
func (l caseLink) String() string {
	words := []string{strings.Join(l.Codes, ","), strings.TrimPrefix(l.URL, "https://example.com")}
	add := func(has bool, word string) {
		if has {
			words = append(words, word)
		}
	}
	add(l.Title != "", l.Title)
	add(len(l.Tags) > 0, fmt.Sprint(l.Tags))
	add(l.ImportedClicks > 0, fmt.Sprint(l.ImportedClicks, " clicks"))
	add(l.CreatedAt.Year() < 2026, "made "+l.CreatedAt.UTC().Format(time.DateTime))
	add(l.ExpiresAt != nil, "until "+cmp.Or(l.ExpiresAt, &time.Time{}).UTC().Format(time.DateOnly))
	add(l.Status == "DISABLED", "disabled")
	return strings.Join(words, " ")
}

// byCommand imports a file, and returns whether it ran and what was said of it.
func byCommand(c *client, path string, settings caseSettings) (ran bool, said string) {
	args := []string{path}
	if settings.encoding != "" {
		args = append(args, "--encoding", settings.encoding)
	}
	if settings.dateOrder != "" {
		args = append(args, "--date-order", strings.ToLower(settings.dateOrder))
	}
	got := c.hopline("import", args...)
	if got.out == "" {
		return false, got.err
	}
	for line := range strings.Lines(got.err) {
		if strings.HasPrefix(line, "Line ") || strings.HasPrefix(line, "The") {
			said += line
		}
	}
	return true, said
}

// byDashboard is [byCommand] with the dashboard's own operations. Its form sends every column that it shows as mapped.
func byDashboard(c *client, path string, settings caseSettings) (ran bool, said string) {
	const source = "../internal/web/dashboard/ui/src/"
	operations := contents(c.t, source+"transfer/transfer.graphql") + contents(c.t, source+"api/fragments.graphql")
	call := func(name string, variables vars, into any) {
		c.t.Helper()
		got := c.rest(http.MethodPost, "/graphql", vars{"query": operations, "operationName": name, "variables": variables})
		require.NotContains(c.t, got.body, `"errors"`)
		require.NoError(c.t, json.Unmarshal([]byte(got.body), &struct{ Data any }{into}))
	}
	uploaded := c.rest(http.MethodPost, "/api/v1/imports", []byte(contents(c.t, path)), "Content-Type", "application/octet-stream")
	if uploaded.status != http.StatusCreated {
		return false, uploaded.body
	}
	type preview struct {
		Mapping   []vars
		Encodings []struct{ Encoding string }
	}
	var state struct {
		Import struct {
			Preview preview
			Remarks []string
		}
		ImportPreview  *preview
		ImportProblems struct{ Nodes []struct{ Message string } }
		StartImport    struct{ UserErrors []struct{ Message string } }
	}
	id := c.imports()[0].ID
	call("ImportState", vars{"id": id}, &state)
	if settings.encoding != "" {
		require.Contains(c.t, state.Import.Preview.Encodings, struct{ Encoding string }{settings.encoding}, "it is offered")
		call("ImportPreviewIn", vars{"id": id, "encoding": settings.encoding}, &state)
	}
	call("StartImport", vars{"id": id, "input": vars{
		"mapping": cmp.Or(state.ImportPreview, &state.Import.Preview).Mapping, "timeZone": "UTC",
		"encoding": nullable(settings.encoding), "dateOrder": nullable(settings.dateOrder),
	}}, &state)
	if refusals := state.StartImport.UserErrors; len(refusals) > 0 {
		return false, refusals[0].Message
	}
	require.Equal(c.t, "DONE", c.awaitImport())
	call("ImportState", vars{"id": id}, &state)
	call("ImportProblemList", vars{"id": id}, &state)
	for _, problem := range state.ImportProblems.Nodes {
		said += problem.Message
	}
	return true, said + strings.Join(state.Import.Remarks, "")
}

func TestEachImportCaseGivesItsResult(t *testing.T) {
	t.Parallel()
	const folder = "testdata/imports/cases"
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, files, len(importCases)+1, "each file but the README has a result")

	for way, run := range map[string]func(*client, string, caseSettings) (bool, string){"command": byCommand, "dashboard": byDashboard} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := migrated(t).server()
			var known []string
			arrived := func() (links []string) {
				for _, l := range ask[struct{ Nodes []caseLink }](s.client,
					`{ it: links(first: 100) { nodes { codes url title tags status createdAt expiresAt importedClicks } } }`, nil).Nodes {
					if !slices.Contains(known, l.Codes[0]) {
						known, links = append(known, l.Codes[0]), append(links, l.String())
					}
				}
				return links
			}
			for name, want := range importCases {
				ran, said := run(s.client, filepath.Join(folder, name), caseSettings{})
				require.Equal(t, want.refusal == nil, ran, "%s: %s", name, said)
				if !ran {
					for _, words := range want.refusal {
						assert.Contains(t, said, words, name)
					}
					assert.Empty(t, arrived(), name)
					if want.links == nil {
						continue
					}
					ran, said = run(s.client, filepath.Join(folder, name), want.settings)
					require.True(t, ran, "%s: %s", name, said)
				}
				links := arrived()
				for i, l := range links {
					if _, rest, _ := strings.Cut(l, " "); want.links[0][0] == '*' {
						links[i] = "* " + rest
					}
				}
				assert.ElementsMatch(t, want.links, links, name)
				for _, words := range want.report {
					assert.Contains(t, said, words, name)
				}
				// One case has fixed expiries, which will pass.
				if want.report == nil && !strings.Contains(said, "arrives expired") {
					assert.Empty(t, said, name)
				}
			}
		})
	}
}
