package shlinkpull_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/shlinktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/integration/shlinkpull"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type (
	link   = shlinktest.Link
	object = shlinktest.Object
)

var start = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

// seconds returns the times that many seconds after the start.
func seconds(each ...int) (times []time.Time) {
	for _, n := range each {
		times = append(times, start.Add(time.Duration(n)*time.Second))
	}
	return times
}

// A mover reads one Shlink, whose clock is 100 seconds after the start, into one folder. Its pauses take no time.
type mover struct {
	*shlinktest.Server
	t           *testing.T
	folder, key string
	paused      atomic.Int64
}

func newMover(t *testing.T, links ...*link) *mover {
	for _, l := range links {
		l.Created = start
	}
	return &mover{Server: shlinktest.New(t, seconds(100)[0], links...), t: t, folder: filepath.Join(t.TempDir(), "kept"), key: shlinktest.Key}
}

func (m *mover) try(ctx context.Context) (*shlinkpull.Pull, error) {
	server, err := shlinkpull.NewServer(m.URL, m.key, func(ctx context.Context, wait time.Duration, _ error) error {
		m.paused.Add(int64(wait))
		return ctx.Err()
	})
	require.NoError(m.t, err)
	defer server.Close()
	return shlinkpull.Read(ctx, shlinkpull.Options{Server: server, Folder: m.folder, Progress: func(string, int64, int64) {}})
}

// moved is what a whole reading gives.
type moved struct {
	links   []string
	remarks []string
	// visits has the seconds of each link's visits, in the order of the file, under its domain and code.
	visits  map[string][]int
	resumed bool
}

// move reads Shlink, and takes it that each link keeps its short URL.
func (m *mover) move() moved {
	m.t.Helper()
	pull, err := m.try(m.t.Context())
	require.NoError(m.t, err)
	defer pull.Close()
	var file strings.Builder
	require.NoError(m.t, pull.WriteLinks(&file))
	got := moved{links: slices.Collect(strings.Lines(file.String())), remarks: pull.Remarks(), visits: map[string][]int{}, resumed: pull.Resumed}
	var shortURLs []string
	for _, line := range got.links {
		var l struct{ ShortURL string }
		require.NoError(m.t, json.Unmarshal([]byte(line), &l))
		shortURLs = append(shortURLs, l.ShortURL)
	}
	for _, file := range visitFiles(m.t, place(m.t, pull, shortURLs...), 1<<20) {
		got.visits = file
	}
	return got
}

func place(t *testing.T, pull *shlinkpull.Pull, shortURLs ...string) *shlinkpull.Visits {
	t.Helper()
	result := "url,hoplineUrl\nany," + strings.Join(shortURLs, "\nany,")
	visits, err := pull.Place(strings.NewReader(result))
	require.NoError(t, err)
	return visits
}

func visitFiles(t *testing.T, visits *shlinkpull.Visits, maxBytes int) (files []map[string][]int) {
	t.Helper()
	require.NoError(t, visits.EachFile(maxBytes, func(path string) error {
		text, err := os.ReadFile(path)
		file := map[string][]int{}
		for line := range strings.Lines(string(text)) {
			var visit struct {
				ShortCode, Domain, Referer string
				Date                       time.Time
			}
			require.NoError(t, json.Unmarshal([]byte(line), &visit))
			require.Equal(t, "https://news.example/story", visit.Referer)
			name := visit.Domain + " " + visit.ShortCode
			file[name] = append(file[name], int(visit.Date.Sub(start).Seconds()))
		}
		files = append(files, file)
		return err
	}))
	return files
}

// on has do answer or precede the requests for a path and page, the given number of times.
func (m *mover) on(path, page string, times int, do func(http.ResponseWriter) (answered bool)) {
	m.Change(func() {
		m.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, path) || r.URL.Query().Get("page") != page || times == 0 {
				return false
			}
			times--
			return do(w)
		}
	})
}

func failWith(status int, header ...string) func(http.ResponseWriter) bool {
	return func(w http.ResponseWriter) bool {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		return true
	}
}

func TestALinkKeepsItsSettingsAndOnlyNeededListsAreAskedFor(t *testing.T) {
	t.Parallel()
	m := newMover(t,
		&link{Code: "docs/café", Domain: "brand.example", Visits: seconds(1, 2, 3), Fields: object{
			"title": "Docs", "tags": []string{"a", "b"}, "forwardQuery": false,
			"meta": object{"validSince": "2024-01-01T00:00:00+01:00", "validUntil": "2034-01-01T00:00:00Z", "maxVisits": 2},
		}},
		&link{Code: "quiet", Fields: object{"meta": object{"maxVisits": 0}}},
		&link{Code: "v4.0", Fields: object{"hasRedirectRules": nil}, Rules: []object{shlinktest.Rule(1, "https://example.com/i", "device ios")}},
		&link{Code: "v3", Visits: seconds(4), Fields: object{
			"hasRedirectRules": nil, "visitsSummary": nil, "visitsCount": 1, "deviceLongUrls": object{"android": "https://example.com/a", "ios": nil},
		}},
	)
	got := m.move()
	require.Len(t, got.links, 4)
	assert.JSONEq(t, `{"shortUrl": "https://brand.example/docs/café", "code": "docs/café", "url": "https://example.com/brand.exampledocs/café",
		"title": "Docs", "tags": ["a", "b"], "createdAt": "2024-03-01T14:00:00+02:00", "startsAt": "2024-01-01T00:00:00+01:00", "expiresAt": "2034-01-01T00:00:00Z",
		"importedClicks": 3, "maxClicks": 2, "spentClicks": 2, "forwardQuery": false}`, got.links[0])
	assert.Contains(t, got.links[1], `"disabled":true`)
	assert.Contains(t, got.links[2], `"rules":[{"operatingSystems":["iOS"],"url":"https://example.com/i"}]`)
	assert.Contains(t, got.links[3], `"rules":[{"operatingSystems":["Android"],"url":"https://example.com/a"}]`)
	assert.Equal(t, map[string][]int{"brand.example docs/café": {3, 2, 1}, "s.example v3": {4}}, got.visits)
	assert.Empty(t, got.remarks)
	assert.ElementsMatch(t, []string{"", "1", "2", "/v4.0/redirect-rules", "/docs/café/visits 1", "/docs/café/visits 2", "/v3/visits 1"}, m.Requests())

	kept, err := filepath.Glob(filepath.Join(m.folder, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, kept)
	for _, path := range kept {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotContains(t, string(text), shlinktest.Key)
	}
}

func TestARuleIsKeptExactlyOrReported(t *testing.T) {
	t.Parallel()
	const to = "https://example.com/r"
	for _, c := range []struct {
		conditions   []string
		rule, remark string
	}{
		{[]string{"device mobile", "geolocation-country-code ES"}, `"countries":["es"],"operatingSystems":["Android","iOS"]`, ""},
		{[]string{"device ios", "device mobile"}, `"operatingSystems":["iOS"]`, ""},
		{[]string{"device desktop", "device chromeos"}, `"devices":["desktop"],"operatingSystems":["ChromeOS"]`, ""},
		{[]string{"query-param a=B", "any-value-query-param c="}, `"parameters":[{"name":"a","value":"B"},{"name":"c"}]`, ""},
		{[]string{"after-date 2030-01-01T00:00:00Z", "before-date 2031-01-01T00:00:00Z"}, `"from":"2030-01-01T00:00:00Z","until":"2031-01-01T00:00:00Z"`, ""},
		{[]string{"language pt-BR"}, `"languages":["pt-br"]`, "first language is pt-br"},
		{[]string{"device ios", "ip-address 192.0.2.0/24"}, "", `express "ip-address 192.0.2.0/24"`},
		{[]string{"geolocation-city-name Madrid"}, "", "Madrid"},
		{[]string{"browser firefox"}, "", "firefox"},
		{[]string{"valueless-query-param a="}, "", "valueless"},
		{[]string{"query-param a="}, "", "query-param a"},
		{[]string{"device ios", "device android"}, "", `"device android"`},
		{[]string{"language en", "language de"}, "", `"language de"`},
		{[]string{"device watch"}, "", "watch"},
		{[]string{"before-date soon"}, "", "soon"},
		{[]string{"geolocation-country-code EU"}, "", "is not a country"},
		{nil, "", "no condition"},
	} {
		got := newMover(t, &link{Code: "a", Rules: []object{
			shlinktest.Rule(2, "https://example.com/last", "device linux"), shlinktest.Rule(1, to, c.conditions...),
		}}).move()
		first := ""
		if c.rule != "" {
			first = fmt.Sprintf(`{%s,"url":%q},`, c.rule, to)
		}
		assert.Contains(t, got.links[0], `"rules":[`+first+`{"operatingSystems":["Linux"],"url":"https://example.com/last"}]`)
		if c.remark == "" {
			assert.Empty(t, got.remarks)
		} else if assert.Len(t, got.remarks, 1, c.conditions) {
			assert.Regexp(t, `^https://s.example/a: Rule 1.*`+c.remark, got.remarks[0])
		}
	}
}

func TestAnInterruptedReadingGoesOnAndALaterOneAsksForWhatIsNew(t *testing.T) {
	t.Parallel()
	busy, steady := &link{Code: "busy", Visits: seconds(1, 2, 3, 4, 100)}, &link{Code: "steady"}
	m := newMover(t, busy, steady)
	ctx, interrupt := context.WithCancel(t.Context())
	m.on("/busy/visits", "2", 1, func(w http.ResponseWriter) bool {
		interrupt()
		return failWith(http.StatusBadGateway)(w)
	})
	_, err := m.try(ctx)
	require.Error(t, err)
	m.Requests()

	// A crash leaves half a line.
	journal, err := os.OpenFile(filepath.Join(m.folder, "visits.journal"), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = journal.WriteString(`{"address":"ht`)
	require.NoError(t, err)
	require.NoError(t, journal.Close())
	m.Change(func() {
		m.Now, busy.Visits, steady.Visits = seconds(200)[0], append(busy.Visits, seconds(101)...), seconds(150)
		m.Links = append(m.Links, &link{Code: "new", Created: seconds(150)[0]})
	})
	got := m.move()
	assert.True(t, got.resumed)
	assert.Equal(t, map[string][]int{"s.example busy": {100, 4, 3, 2, 1}}, got.visits)
	assert.Equal(t, []string{"", "/busy/visits 2", "/busy/visits 3"}, m.Requests())

	got = m.move()
	assert.False(t, got.resumed)
	assert.Len(t, got.links, 3)
	assert.Equal(t, map[string][]int{"s.example busy": {100, 4, 3, 2, 1, 101}, "s.example steady": {150}}, got.visits)
	assert.ElementsMatch(t, []string{"", "1", "2", "/busy/visits 1", "/steady/visits 1"}, m.Requests())

	m.Change(func() { m.Now = seconds(300)[0] })
	assert.Equal(t, got, m.move())
	assert.Equal(t, []string{"", "1", "2"}, m.Requests())
}

func TestVisitsThatShlinkNoLongerHasAreForgotten(t *testing.T) {
	t.Parallel()
	emptied, remade := &link{Code: "emptied", Visits: seconds(1, 2)}, &link{Code: "remade", Visits: seconds(1)}
	m := newMover(t, emptied, remade)
	m.move()
	m.Change(func() {
		m.Now, emptied.Visits, remade.Created, remade.Visits = seconds(200)[0], seconds(150), seconds(110)[0], seconds(120)
	})
	want := map[string][]int{"s.example emptied": {150}, "s.example remade": {120}}
	assert.Equal(t, want, m.move().visits)
	m.Requests()
	m.Change(func() { m.Now = seconds(300)[0] })
	assert.Equal(t, want, m.move().visits)
	assert.Equal(t, []string{"", "1"}, m.Requests())
}

func TestPagesThatShiftLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	busy := &link{Code: "d", Visits: seconds(1, 2, 3)}
	m := newMover(t, &link{Code: "a"}, &link{Code: "b"}, &link{Code: "c"}, busy)
	m.on("/short-urls", "2", 1, func(http.ResponseWriter) bool {
		m.Links = m.Links[1:]
		return false
	})
	assert.Contains(t, strings.Join(m.move().links, ""), `"code":"c"`)

	m.folder = t.TempDir()
	m.on("/d/visits", "2", 1, func(http.ResponseWriter) bool {
		busy.Visits = append(busy.Visits, seconds(0, 101)...)
		return false
	})
	assert.Equal(t, map[string][]int{"s.example d": {0, 3, 2, 1}}, m.move().visits)
}

func TestAFailureThatMayPassIsWaitedFor(t *testing.T) {
	t.Parallel()
	m := newMover(t, &link{Code: "a", Visits: seconds(1)})
	m.on("/a/visits", "1", 1000, failWith(http.StatusServiceUnavailable))
	_, err := m.try(t.Context())
	require.ErrorContains(t, err, "503 Service Unavailable")

	m.paused.Store(0)
	m.on("/a/visits", "1", 2, failWith(http.StatusTooManyRequests, "Retry-After", "30"))
	assert.Len(t, m.move().visits, 1)
	assert.EqualValues(t, time.Minute, m.paused.Load())

	m.folder = t.TempDir()
	m.on("/a/visits", "1", 1, failWith(http.StatusOK, "Content-Length", "100"))
	assert.Len(t, m.move().visits, 1)

	m.folder = t.TempDir()
	m.on("/a/visits", "1", 1, failWith(http.StatusNotFound))
	assert.Equal(t, []string{"https://s.example/a: Shlink lists the link, but answers 404 for its visits, so they may be missing."}, m.move().remarks)
}

func TestOneLinksBrokenVisitsDoNotHoldUpTheOthers(t *testing.T) {
	t.Parallel()
	m := newMover(t, &link{Code: "a", Visits: seconds(1, 2, 3)}, &link{Code: "b", Visits: seconds(4)})
	m.on("/a/visits", "2", 1000, failWith(http.StatusInternalServerError))
	got := m.move()
	assert.Equal(t, map[string][]int{"s.example b": {4}}, got.visits)
	assert.Regexp(t, `^https://s.example/a: Its visits are missing.*500`, got.remarks[0])

	m.Change(func() { m.Now, m.Intercept = seconds(200)[0], nil })
	assert.Equal(t, map[string][]int{"s.example a": {3, 2, 1}, "s.example b": {4}}, m.move().visits)
}

func TestAWrongKeyOrAddressIsNamedAndTheKeyGoesNowhereElse(t *testing.T) {
	t.Parallel()
	m, other := newMover(t), newMover(t)
	fails := func(cause string) {
		t.Helper()
		_, err := m.try(t.Context())
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), m.key)
	}
	m.on("/short-urls", "", 1, failWith(http.StatusFound, "Location", other.URL+"/rest/v3/short-urls"))
	fails("It redirects to " + other.URL)
	assert.Empty(t, other.Requests())
	for _, body := range []string{"<html>", `{"status": "pass"}`} {
		m.on("/short-urls", "1", 1, func(w http.ResponseWriter) bool {
			_, _ = w.Write([]byte(body))
			return true
		})
		fails("is not from Shlink's API")
	}

	m.URL += "/rest/v2/"
	pull, err := m.try(t.Context())
	require.NoError(t, err)
	fails("another import is using the folder")
	pull.Close()
	m.key = "mistyped"
	fails("401 Unauthorized")
	m.URL += "elsewhere"
	fails("there is no API of Shlink")
}

func TestVisitsGoOnlyToTheLinkThatTheirsBecame(t *testing.T) {
	t.Parallel()
	m := newMover(t,
		&link{Code: "a/b", Visits: seconds(-901, -900, -2, -2, 3)}, &link{Code: "skipped", Visits: seconds(4)}, &link{Code: "x/taken", Visits: seconds(5)},
		&link{Code: "twice", Visits: seconds(6)}, &link{Code: "twice", Domain: "brand.example", Visits: seconds(7)},
	)
	pull, err := m.try(t.Context())
	require.NoError(t, err)
	defer pull.Close()
	const root = "http://go.example:8080/base/"
	visits := place(t, pull, root+"a/b", "", root+"Zx81k", root+"twice", root+"twice")
	assert.Equal(t, []int{7, 2}, []int{visits.Placed, visits.Unplaced})
	assert.Equal(t, []map[string][]int{
		{"go.example a/b": {3}}, {"go.example a/b": {-2, -2, -900}}, {"go.example a/b": {-901}}, {"go.example Zx81k": {5}}, {"go.example twice": {7}},
	}, visitFiles(t, visits, 1))

	_, err = pull.Place(strings.NewReader("hoplineUrl\n" + root + "a/b\n"))
	assert.ErrorContains(t, err, "lacks row 2")
}
