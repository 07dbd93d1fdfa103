package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

type importedLink struct {
	Code, URL, Title           string
	Codes, Tags                []string
	CreatedAt                  time.Time
	ImportedClicks, ClickCount int
}

func (c *client) importedLink(code string) importedLink {
	c.t.Helper()
	return ask[importedLink](c, `query($code: String) { it: link(code: $code) { code codes url title tags createdAt importedClicks clickCount } }`, vars{"code": code})
}

func sample(name string) string {
	return "../internal/integration/importer/formats/testdata/" + name + ".csv"
}

func TestOtherProductsExportsAreImportedOnce(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server()
	names := []string{"bitly", "shlink", "dub", "yourls-table", "yourls-plugin"}
	importAll := func() {
		assert.Equal(t, map[ran]int{{}: len(names)}, atOnce(len(names), func(i int) ran {
			if got := s.hopline("import", sample(names[i])); got.status != 0 {
				return got
			}
			return ran{}
		}))
	}
	importAll()
	assert.Equal(t, 6, s.linkCount())

	spring := s.importedLink("3abcDEF")
	assert.Equal(t, "spring", spring.Code)
	assert.ElementsMatch(t, []string{"spring", "3abcDEF"}, spring.Codes)
	assert.Equal(t, "Spring 🦊", spring.Title)
	assert.Zero(t, spring.ClickCount, "old clicks are a figure of their own")
	assert.Equal(t, http.StatusNotFound, s.get("/3gone00").status)
	assert.Equal(t, time.Date(2022, 12, 2, 4, 30, 0, 0, time.UTC), s.importedLink("menu").CreatedAt.UTC())
	assert.Equal(t, []string{"food", "print"}, s.importedLink("menu").Tags)
	assert.Equal(t, []string{"news", "q1"}, s.importedLink("launch").Tags)
	assert.Empty(t, s.importedLink("aB").Title)

	importAll()
	assert.Equal(t, 6, s.linkCount())
	for code, want := range map[string]struct {
		url    string
		clicks int
	}{
		"spring": {"https://example.com/@1.5,2.5", 120}, "3abcDEF": {"https://example.com/@1.5,2.5", 120},
		"menu": {"https://example.com/menu?a=1+2", 7}, "launch": {"https://example.com/launch", 31},
		"aB": {"https://example.com/1", 3}, "Ab": {"https://example.com/2", 0}, "guide": {"https://example.com/guide", 9},
	} {
		assert.Equal(t, want.url, s.location(code))
		assert.Equal(t, want.clicks, s.importedLink(code).ImportedClicks, code)
	}
	var total importCounts
	for _, job := range s.imports() {
		total.Created += job.Counts.Created
		total.Unchanged += job.Counts.Unchanged
		total.Skipped += job.Counts.Skipped
	}
	assert.Equal(t, importCounts{Created: 6, Unchanged: 6, Skipped: 2}, total, "the deleted row is reported each time")

	links, err := mongodb.FindAll[bson.M](t.Context(), in.db().Collection("links"), bson.M{})
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(links), "192.0.2.1", "YOURLS has the address of each link's maker")
}

func TestASpreadsheetComesBackWithShortURLsAndAFormulaStaysText(t *testing.T) {
	t.Parallel()
	s, folder := migrated(t).server("--base-url=http://short.example.com/s"), t.TempDir()
	result, problems := filepath.Join(folder, "result.csv"), filepath.Join(folder, "errors.csv")

	assert.Equal(t, 3, s.hopline("import", sample("spreadsheet"), "--dry-run").status)
	assert.Equal(t, importCounts{Created: 2, Failed: 1}, s.imports()[0].Counts)
	assert.Zero(t, s.linkCount())

	got := s.hopline("import", sample("spreadsheet"), "--output", result, "--errors", problems)
	require.Equal(t, 3, got.status, got.err)
	assert.Equal(t, []string{"6"}, column(t, contents(t, problems), "line"))
	assert.Contains(t, contents(t, problems), "not a url")
	shortURLs := column(t, contents(t, result), "hoplineUrl")
	require.Len(t, shortURLs, 3)
	assert.Equal(t, []string{"http://short.example.com/s/one", ""}, shortURLs[:2])
	generated := strings.TrimPrefix(shortURLs[2], "http://short.example.com/s/")
	assert.Equal(t, "https://example.com/c", s.location(generated))

	assert.Equal(t, 3, s.hopline("import", sample("spreadsheet")).status)
	assert.Equal(t, 2, s.linkCount(), "a row with no code is not made twice either")

	exported := s.mustRun("export", "links", "--format=csv")
	assert.ElementsMatch(t, []string{"Größe", "'=1+1"}, column(t, exported, "title"))
	other := migrated(t).server()
	other.mustRun("import", saved(t, "links.csv", exported))
	assert.Equal(t, "=1+1", other.importedLink(generated).Title)
}

func TestAConflictNeverTouchesAnotherWorkspacesLink(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	key := s.owner("owner@example.com").newKey("CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS")
	s.mustCreate(vars{"url": "https://example.com/theirs", "alias": "theirs"})
	key.mustCreate(vars{"url": "https://example.com/old", "alias": "ours"})
	file := saved(t, "links.csv", "Where to,code\nhttps://example.com/1,theirs\nhttps://example.com/2,ours\n")
	run := func(conflicts string) importCounts {
		key.mustRun("import", file, "--map", "url=Where to", "--conflicts", conflicts)
		return key.imports()[0].Counts
	}

	assert.Equal(t, importCounts{Skipped: 2}, run("skip"))
	assert.Equal(t, "https://example.com/old", s.location("ours"))
	assert.Equal(t, importCounts{Updated: 1, Skipped: 1}, run("update"))
	assert.Equal(t, "https://example.com/2", s.location("ours"), "the cached destination is gone")
	assert.Equal(t, importCounts{Created: 1, Unchanged: 1}, run("new-code"))
	assert.Equal(t, "https://example.com/theirs", s.location("theirs"))
	assert.Equal(t, 2, key.linkCount())
}

func TestJSONLinesMoveLinksToAnotherInstallationWithNothingLost(t *testing.T) {
	t.Parallel()
	from, to := migrated(t).server(), migrated(t).server()
	const site = "https://example.com/"
	expiry := time.Now().Add(24 * time.Hour).Truncate(time.Second)
	full := from.mustCreate(vars{
		"url": site + "?a=1+2#top", "alias": "first", "title": "=Größe 🦊", "tags": []string{"a, b", "c|d"}, "externalId": "007",
		"metadata": vars{"order": vars{"lines": []int{1, 2}}, "$note": "x"}, "redirectType": "TEMPORARY_REDIRECT",
		"startsAt": expiry.Add(-time.Hour), "expiresAt": expiry, "maxClicks": 5, "fallbackUrl": site + "over", "fallbackWhenBroken": true,
		"rules":     []vars{{"countries": []string{"GB"}, "languages": []string{"cy"}, "url": site + "wales"}},
		"variants":  []vars{{"url": site + "a", "weight": 3}, {"url": site + "b"}},
		"deepLinks": vars{"ios": site + "ios"}, "utm": vars{"source": "sms"}, "forwardQuery": true,
		"card": vars{"title": "Card", "description": `Says "hello", twice`, "imageUrl": site + "card.png"},
	})
	require.Empty(t, from.update(full.ID, vars{"alias": "second"}).UserErrors)
	require.Empty(t, from.update(from.mustCreate(vars{"url": site, "alias": "off"}).ID, vars{"disabled": true}).UserErrors)
	locked := from.mustCreate(vars{"url": site + "plans", "alias": "locked", "password": goodPassword})
	clicked := from.mustCreate(vars{"url": site + "clicked"}).Code
	from.location(clicked)
	from.awaitVisits(clicked, 1)

	file := filepath.Join(t.TempDir(), "links.jsonl")
	from.mustRun("export", "links", "--format=jsonl", "--output", file)
	to.mustRun("import", file)

	const everything = `{ it: links { nodes {
		code codes url title tags externalId metadata status disabled redirectType startsAt expiresAt maxClicks createdAt
		fallbackUrl fallbackWhenBroken forwardQuery hasPassword rules { countries languages url } variants { id url weight }
		deepLinks { ios android fallback } utm { source medium } card { title description imageUrl } } } }`
	want := ask[struct{ Nodes []vars }](from.client, everything, nil).Nodes
	require.Len(t, want, 4)
	assert.ElementsMatch(t, want, ask[struct{ Nodes []vars }](to.client, everything, nil).Nodes)
	assert.Equal(t, locked.ID, ask[shortLink](to.client, `{ it: link(code: "locked") { id } }`, nil).ID, "only a renamed link gets another id")
	assert.Equal(t, 1, to.importedLink(clicked).ImportedClicks)
	assert.Empty(t, to.unlock("locked", "wrong").header.Get("Location"))
	assert.Equal(t, site+"plans", to.unlock("locked", goodPassword).header.Get("Location"))
}

func TestJSONLinesKeepAliasesThatLookGeneratedWorkingInAnyCase(t *testing.T) {
	t.Parallel()
	from, to := migrated(t).server(), migrated(t).server()
	file := filepath.Join(t.TempDir(), "links.jsonl")
	made := from.mustCreate(vars{"url": "https://example.com/", "alias": "Sale4UK"})
	// The first import makes the link with a further code, and the second adds two.
	for _, aliases := range [][]string{{"win10"}, {"b2b", "Q4uk"}} {
		for _, alias := range aliases {
			require.Empty(t, from.update(made.ID, vars{"alias": alias}).UserErrors)
		}
		require.Empty(t, from.update(made.ID, vars{"alias": "Sale4UK"}).UserErrors)
		from.mustRun("export", "links", "--format=jsonl", "--output", file)
		assert.NotContains(t, to.mustRun("import", file, "--conflicts=update"), "anyCase")
	}
	for _, spelling := range []string{"sale4uk", "SALE4UK", "WIN10", "B2B", "q4UK"} {
		assert.Equal(t, made.URL, to.location(spelling), spelling)
	}
}

func TestClicksAndStatisticsAreExported(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	code := strings.TrimPrefix(strings.TrimSpace(s.mustRun("shorten", "https://example.com/")), s.base+"/")
	s.location(code, "Referer", "https://example.org/post")
	s.location(code, "Referer", "https://example.org/post")
	s.awaitVisits(code, 2)

	clicks := s.mustRun("export", "clicks")
	assert.Equal(t, []string{code, code}, column(t, clicks, "code"))
	assert.Equal(t, []string{"example.org", "example.org"}, column(t, clicks, "referrer"))
	assert.Equal(t, []string{"2"}, column(t, s.mustRun("export", "stats", "--by=referrer"), "clicks"))

	refused := s.newKey("READ_LINKS").hopline("export", "clicks")
	assert.Equal(t, 1, refused.status)
	assert.Empty(t, refused.out)
}

func testImportOutlivesItsWorker(t *testing.T, m machine) {
	const rows = 8000
	var file strings.Builder
	file.WriteString("url,code\n")
	for i := range rows {
		// Every other row has no code, which is where a repeat would make a second link.
		fmt.Fprintf(&file, "https://example.com/%d,%s\n", i, []string{"", fmt.Sprint("row", i)}[i%2])
	}
	in := migrated(t)
	s := in.server(noWorker)
	worker := m.start("hopline-worker", in.stores()...)
	result := filepath.Join(t.TempDir(), "result.csv")
	importing := m.with("HOPLINE_BASE_URL="+s.base, "HOPLINE_API_KEY="+s.key).
		start("hopline", "import", saved(t, "links.csv", file.String()), "--output", result)

	links := in.db().Collection("links")
	testenv.Eventually(t, "the first links are written", func() bool { return links.FindOne(t.Context(), bson.M{}).Err() == nil })
	worker.kill()
	require.NoError(t, in.redis.Client().FlushAll(t.Context()).Err())
	require.Equal(t, "RUNNING", s.imports()[0].Status)

	// The dead worker's claim has run out by this one's clock.
	in.now = func() time.Time { return time.Now().Add(time.Minute) }
	in.worker()
	require.Zero(t, importing.wait())
	assert.Equal(t, importCounts{Created: rows}, s.imports()[0].Counts)
	assert.Equal(t, rows, s.linkCount())
	shortURLs := column(t, contents(t, result), "hoplineUrl")
	require.Len(t, shortURLs, rows)
	for i := 0; i < rows; i += 333 {
		code := shortURLs[i][strings.LastIndexByte(shortURLs[i], '/')+1:]
		assert.Equal(t, fmt.Sprint("https://example.com/", i), s.location(code))
	}
}
