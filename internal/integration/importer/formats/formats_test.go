package formats

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// read returns a file's records without their source.
func read(t *testing.T, file string, options Options) (Layout, []Record) {
	t.Helper()
	layout, err := Survey(t.Context(), strings.NewReader(file), options)
	require.NoError(t, err)
	r, err := NewReader(strings.NewReader(file), layout)
	require.NoError(t, err)
	defer r.Close()
	var records []Record
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			require.Len(t, records, layout.Rows)
			return layout, records
		}
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(record.Cells), len(layout.Columns))
		record.Cells, record.JSON = nil, nil
		records = append(records, record)
	}
}

func at(text string) time.Time {
	t, err := time.Parse(time.DateTime, text)
	if err != nil {
		panic(err)
	}
	return t
}

func list(items ...string) []string { return items }

func TestExportsAreRecognisedAndRead(t *testing.T) {
	t.Parallel()
	const old, site = "old.example", "https://example.com/"
	for name, want := range map[string]struct {
		format  Format
		records []Record
	}{
		"bitly.csv": {Bitly, []Record{
			{Settings: link.Settings{URL: site + "@1.5,2.5", Title: "Spring 🦊"}, Line: 2, Codes: list("spring", "3abcDEF"), Domain: old, Clicks: 120, CreatedAt: at("2020-10-26 17:20:40"), Enabled: true},
			{Settings: link.Settings{URL: site + "old", Title: "Old"}, Line: 3, Codes: list("3gone00"), Domain: old, Clicks: 4, CreatedAt: at("2021-01-02 03:04:05"), Skip: "The link was deleted."},
		}},
		"shlink.csv": {Shlink, []Record{
			{Settings: link.Settings{URL: site + "menu?a=1+2", Title: "Menu", Tags: list("food", "print")}, Line: 2, Codes: list("menu"), Domain: old, Clicks: 7, CreatedAt: at("2022-12-02 04:30:00")},
		}},
		"dub.csv": {Dub, []Record{
			{Settings: link.Settings{URL: site + "launch", Tags: list("news", "q1")}, Line: 2, Codes: list("launch"), Domain: old, Clicks: 31, CreatedAt: at("2026-01-02 03:04:05")},
		}},
		"yourls-table.csv": {YOURLS, []Record{
			{Settings: link.Settings{URL: site + "1"}, Line: 2, Codes: list("aB"), Clicks: 3, CreatedAt: at("2019-05-06 07:08:09")},
			{Settings: link.Settings{URL: site + "2", Title: "Second"}, Line: 3, Codes: list("Ab"), CreatedAt: at("2019-05-06 07:08:10")},
		}},
		"yourls-plugin.csv": {YOURLS, []Record{{Settings: link.Settings{URL: site + "guide"}, Line: 2, Codes: list("guide"), Clicks: 9}}},
		"spreadsheet.csv": {Generic, []Record{
			{Settings: link.Settings{URL: site + "a", Title: "Größe"}, Line: 4, Codes: list("one")},
			{Settings: link.Settings{URL: "not a url", Title: "Broken"}, Line: 6, Codes: list("two")},
			{Settings: link.Settings{URL: site + "c", Title: "=1+1"}, Line: 7},
		}},
	} {
		file, err := os.ReadFile("testdata/" + name)
		require.NoError(t, err)
		layout, records := read(t, string(file), Options{})
		assert.Equal(t, want.format, layout.Format, name)
		assert.Equal(t, want.records, records, name)
	}
}

func TestKuttsClosedLinksStayClosed(t *testing.T) {
	t.Parallel()
	layout, records := read(t, `{"total":3,"data":[
		{"address":"a","target":"https://example.com/a","description":"A","expire_in":null,"visit_count":5,"banned":false,"password":false},
		{"address":"b","target":"https://example.com/b","expire_in":"2030-01-02T03:04:05.000Z","password":true},
		{"address":"c","target":"https://example.com/c","banned":true}]}`, Options{})
	assert.Equal(t, Kutt, layout.Format)
	assert.Equal(t, Record{Settings: link.Settings{URL: "https://example.com/a", Title: "A"}, Line: 2, Codes: list("a"), Clicks: 5}, records[0])
	assert.Equal(t, at("2030-01-02 03:04:05"), records[1].ExpiresAt)
	for i, cause := range []string{"password", "banned"} {
		assert.True(t, records[i+1].Disabled)
		assert.Contains(t, records[i+1].Remarks[0].Message, cause)
	}
}

func TestShlinksAPIKeepsItsLimits(t *testing.T) {
	t.Parallel()
	_, records := read(t, `{"shortUrls":{"data":[{"shortCode":"a","shortUrl":"https://old.example/s/a","longUrl":"https://example.com",
		"tags":["x"],"visitsSummary":{"total":8},"meta":{"validSince":null,"validUntil":"2030-01-02T03:04:05+01:00","maxVisits":9}}]}}`, Options{})
	assert.Equal(t, []Record{{
		Settings: link.Settings{URL: "https://example.com", Tags: list("x"), MaxClicks: 9, ExpiresAt: at("2030-01-02 02:04:05")},
		Line:     1,
		Codes:    list("a"),
		Domain:   "old.example",
		Clicks:   8,
	}}, records)
}

func TestHoplinesOwnColumns(t *testing.T) {
	t.Parallel()
	layout, records := read(t, "url;code;codes;externalId;metadata;clicks;importedClicks;redirect;status\n"+
		`https://example.com;b;b, a;007;{"k":1};2;3;301;DISABLED`, Options{})
	assert.Equal(t, Hopline, layout.Format)
	assert.Equal(t, []Record{{
		Settings: link.Settings{URL: "https://example.com", ExternalID: "007", Metadata: `{"k":1}`, Redirect: 301, Disabled: true},
		Line:     2,
		Codes:    list("b", "a"),
		Clicks:   5,
		Remarks:  []Remark{{"status", `The link is imported as disabled, because of "DISABLED" in the column "status".`, true}},
	}}, records)
}

func TestAMappingOverrulesTheNames(t *testing.T) {
	t.Parallel()
	const file = "Ziel;Name;Tags\nexample.com;one;x\n"
	layout, err := Survey(t.Context(), strings.NewReader(file), Options{})
	assert.ErrorContains(t, err, "Ziel, Name, Tags")
	assert.Equal(t, list("Ziel", "Name", "Tags"), layout.Columns)

	layout, records := read(t, file, Options{Mapping: []Column{{"url", "ziel"}, {"code", "Name"}, {"tags", ""}}})
	assert.Equal(t, []Record{{Settings: link.Settings{URL: "example.com"}, Line: 2, Codes: list("one")}}, records)
	assert.Equal(t, []Column{{"url", "Ziel"}, {"code", "Name"}}, layout.Mapping)
}

func TestWhatCannotBeSettledIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file         string
		options      Options
		field, cause string
	}{
		{"url,URL\na,b", Options{}, "mapping", `could both be the field "url"`},
		{"url,expiresAt,expires_at\na,,", Options{}, "mapping", `could both be the field "expires at"`},
		{"old.example/a,https://example.com/a", Options{}, "mapping", `"Column 1" (old.example/a), "Column 2" (https://example.com/a)`},
		{"Ziel,Logo\nexample.com,https://example.com/logo.png", Options{}, "mapping", "Which column"},
		{"Link,Ziel\nhttps://old.example/a,https://example.com", Options{}, "mapping", "Which column"},
		{"URL,Redirects to\nhttps://old.example/a,https://example.com", Options{}, "mapping", "Which column"},
		{"Short URL,Note\nhttps://old.example/a,x", Options{}, "mapping", "No column is known"},
		{"url\na", Options{Encoding: "ansi"}, "encoding", "not an encoding"},
		{"url\na", Options{Mapping: []Column{{"title", "Name"}}}, "mapping", `no column "Name"`},
		{"url\na", Options{Mapping: []Column{{"colour", "url"}}}, "mapping", "not a field"},
		{"url\na", Options{TimeZone: "Mars"}, "timeZone", "not a time zone"},
		{"url\na", Options{TimeZone: "localtime"}, "timeZone", "not a time zone"},
		{"url\na", Options{DateOrder: "dmy"}, "dateOrder", "DMY"},
		{"url,created\na,03/04/2024", Options{}, "dateOrder", "03/04/2024 on line 2 is ambiguous"},
		{"url,created\na,13/04/2024\nb,04/13/2024", Options{}, "dateOrder", "04/13/2024 on line 3"},
		{"[]", Options{}, "file", "no rows"},
	} {
		_, err := Survey(t.Context(), strings.NewReader(c.file), c.options)
		require.ErrorContains(t, err, c.cause)
		assert.Equal(t, c.field, fault.All(err)[0].Field)
	}
}

func TestTheLastRowOrAnOptionSettlesTheDateOrder(t *testing.T) {
	t.Parallel()
	file := "url,created,note\n" + strings.Repeat("https://example.com,03/04/2024,12/31/2024\n", 300)
	_, records := read(t, file+"https://example.com,25/04/2024,", Options{})
	assert.Equal(t, at("2024-04-03 00:00:00"), records[0].CreatedAt)
	_, records = read(t, file, Options{DateOrder: MonthFirst, TimeZone: "Europe/Berlin"})
	assert.Equal(t, at("2024-03-03 23:00:00"), records[0].CreatedAt)
}

func TestARowNamesEachBadCell(t *testing.T) {
	t.Parallel()
	_, records := read(t, "url,maxClicks,expires\nhttps://example.com,1.2K,soon\n,1,\n", Options{})
	problems := fault.All(records[0].Err)
	require.Len(t, problems, 2)
	assert.Equal(t, "expiresAt", problems[0].Field)
	assert.Contains(t, problems[1].Message, `"1.2K" in the column "maxClicks"`)
	assert.Equal(t, fault.InvalidURL, fault.CodeOf(records[1].Err))
}

func TestPastedSpacesAreMadePlain(t *testing.T) {
	t.Parallel()
	_, records := read(t, "url,title\n\u200bhttps://example.com\u00a0,\"A\u00a0b\r\nc\x00\"", Options{})
	assert.Equal(t, []Record{{Settings: link.Settings{URL: "https://example.com", Title: "A b c"}, Line: 2}}, records)
}

func TestSkipResumesAtTheSameRecord(t *testing.T) {
	t.Parallel()
	const file = "url,title\nhttps://example.com/a,A\n\nragged\nhttps://example.com/c,C\n"
	layout, records := read(t, file, Options{})
	r, err := NewReader(strings.NewReader(file), layout)
	require.NoError(t, err)
	require.NoError(t, r.Skip(2))
	record, err := r.Next()
	require.NoError(t, err)
	assert.Equal(t, records[2].URL, record.URL)
}

func TestTheOnlyColumnOfURLsIsTheDestination(t *testing.T) {
	t.Parallel()
	for file, column := range map[string]string{
		"one,https://example.com/a":                                      "Column 2",
		"Name,Kürzel\nwww.example.com,one":                               "Name",
		"Address,Homepage\n1 Main Street,https://example.com":            "Homepage",
		"Short link,Ziel\nold.example/a,https://example.com":             "Ziel",
		"URL,Image\nexample.com,https://example.com/a.png":               "URL",
		"Link,Image\n,https://example.com/a.png":                         "Link",
		"Use case;Begin;url\nSale;;example.com/?id={{range_id}}":         "url",
		"Note,Ziel\nSee https://example.com/why,https://example.com/how": "Ziel",
	} {
		layout, records := read(t, file, Options{})
		assert.Equal(t, column, layout.ColumnOf(fieldURL), file)
		assert.NotEqual(t, fault.Invalid, fault.CodeOf(records[0].Err), file)
	}
}

func TestAColumnThatIsNotImportedStillClosesItsLink(t *testing.T) {
	t.Parallel()
	now := at("2026-01-01 00:00:00")
	outcome := func(name, cell string) string {
		_, records := read(t, "url,code,"+name+"\nhttps://example.com,a,\""+strings.ReplaceAll(cell, `"`, `""`)+`"`, Options{Now: now, Mapping: []Column{{"status", ""}, {"expiresAt", ""}, {"startsAt", ""}}})
		switch r := records[0]; {
		case r.Skip != "":
			return "skipped"
		case r.Disabled && len(r.Remarks) == 1:
			return "disabled"
		case len(r.Remarks) == 1:
			return "remark"
		default:
			require.False(t, r.Disabled)
			return "live"
		}
	}
	for want, cells := range map[string][][2]string{
		"skipped": {
			{"is_deleted", "1"}, {"deletedAt", "2024-04-03"}, {"Status", "Deleted"}, {"Zustand", "deleted"}, {"soft_deleted", "t"}, {"deletion_date", "3 Apr"},
			{"post_status", "trash"}, {"flags", `{"deleted":true}`},
		},
		"disabled": {
			{"has_secret", "true"}, {"password_hash", "$2a$10$x"}, {"Protected", "yes"}, {"banned_by_id", "7"}, {"isActive", "false"},
			{"expired", "TRUE"}, {"link_expires", "2025-12-31"}, {"validSince", "2027-01-01"}, {"Link state", "suspended"}, {"note", "banned"},
			{"Password (optional)", "hunter2"}, {"banned_reason", "Spam"}, {"is_active", "inactive"}, {"is_active", "0.0"},
			{"pwd", "x"}, {"published", "false"}, {"visibility", "private"}, {"settings", `{"password": "x"}`}, {"flags", `["banned"]`},
		},
		"remark": {{"expires", "2027-01-01"}, {"hasRedirectRules", "true"}, {"ios", "https://example.com/app"}, {"max_uses", "3"}, {"has_expiry", "true"}},
		"live": {
			{"deleted", "false"}, {"deleted", "FALSCH"}, {"deleted_at", "0001-01-01T00:00:00Z"}, {"deleted_at", "NULL"}, {"Blocked visits", "3"},
			{"expired_message", "Gone"}, {"rules", "[]"}, {"archived", "true"}, {"preview", "disabled"}, {"Status", "active"},
			{"never_expires", "true"}, {"Real estate", "Private"}, {"Order status", "removed"}, {"utm_campaign", "expired"}, {"deleted", "Nein"},
			{"protected", "unprotected"}, {"settings", `{"password":null}`}, {"flags", `{"banned":false}`},
		},
	} {
		for _, c := range cells {
			assert.Equal(t, want, outcome(c[0], c[1]), c)
		}
	}
}

func TestAShortURLKeepsWorkingBesideAnotherCode(t *testing.T) {
	t.Parallel()
	_, records := read(t, "url,alias,short url\nexample.com,menu,https://old.example/3abc\nexample.com,map,https://old.example/s/map\nexample.com,new,TBD", Options{})
	assert.Equal(t, list("new"), records[2].Codes)
	assert.Equal(t, list("menu", "3abc"), records[0].Codes)
	assert.Equal(t, list("map"), records[1].Codes)
}
