package sheet

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv/property"
	"hopline/internal/platform/fault"
)

func knownName(name string) bool {
	return slices.Contains([]string{"url", "title"}, strings.ToLower(strings.TrimSpace(name)))
}

type table struct {
	columns []string
	rows    []Row
}

func (t table) cells() (cells [][]string) {
	for _, row := range t.rows {
		cells = append(cells, row.Cells)
	}
	return cells
}

// lines returns the lines of the good rows and of the bad ones.
func (t table) lines() (good, bad []int) {
	for _, row := range t.rows {
		if row.Err == nil {
			good = append(good, row.Line)
		} else {
			bad = append(bad, row.Line)
		}
	}
	return good, bad
}

func readAll(file io.Reader) (table, error) { return readIn("", file) }

func readIn(encoding Encoding, file io.Reader) (table, error) {
	r, err := Open(file, encoding, knownName)
	if err != nil {
		return table{}, err
	}
	defer r.Close()
	var rows []Row
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return table{r.Columns(), rows}, nil
		} else if err != nil {
			return table{rows: rows}, err
		}
		rows = append(rows, row)
	}
}

func read(t *testing.T, file string) table {
	t.Helper()
	got, err := readAll(strings.NewReader(file))
	require.NoError(t, err)
	return got
}

func TestHoweverSavedAFileGivesTheSameRows(t *testing.T) {
	t.Parallel()
	const clean = "url,title\nhttps://example.com/a,Grüße €\nhttps://example.com/b,\"5\"\" disk\"\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	encode := func(e encoding.Encoding) string {
		encoded, err := e.NewEncoder().String(clean)
		require.NoError(t, err)
		return encoded
	}
	for name, file := range map[string]string{
		"clean":                   clean,
		"BOM":                     byteOrderMark + clean,
		"UTF-16 LE":               encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16 BE":               encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"semicolons":              swap(",", ";"),
		"tabs":                    swap(",", "\t"),
		"bars":                    swap(",", "|"),
		"sep line":                "sep=^\r\n" + swap(",", "^"),
		"CRLF":                    swap("\n", "\r\n"),
		"CR":                      swap("\n", "\r"),
		"no last line break":      strings.TrimSpace(clean),
		"Ctrl-Z":                  clean + "\x1a",
		"title":                   "[Draft] Links, autumn, all teams\n\nSource,https://old.example\n" + clean,
		"title like a column":     "Title;\n" + swap(",", ";"),
		"empty rows":              "\n\n" + swap("\n", "\n,\n \n"),
		"delimiter ends all":      swap("\n", ",\n"),
		"delimiter ends the rows": swap("€\n", "€,\n", "\"\n", "\",\n"),
		"delimiter ends header":   swap("title\n", "title,\n"),
		"space before a quote":    swap(`,"`, `, "`),
		"bare quote":              swap(`"5"" disk"`, `5" disk`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := readAll(iotest.OneByteReader(strings.NewReader(file)))
			require.NoError(t, err)
			assert.Equal(t, []string{"url", "title"}, got.columns)
			assert.Equal(t, [][]string{{"https://example.com/a", "Grüße €"}, {"https://example.com/b", `5" disk`}}, got.cells())
			_, bad := got.lines()
			assert.Empty(t, bad)
		})
	}
}

func TestABadRowIsNamedAndCostsNoOther(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]string{
		"extra cell":         "https://example.com/1,2,Title",
		"empty extra cell":   "https://example.com/1,2,",
		"missing cell":       "https://example.com/cut",
		"open quote":         `https://example.com/x,"Open`,
		"text after a quote": `https://example.com/x,"Big" sale`,
	} {
		for _, last := range []string{"Last", `"Last"`} {
			got := read(t, "url,title\nhttps://example.com/a,\"Two\nlines\"\n"+row+"\nhttps://example.com/b,B\nhttps://example.com/c,"+last)
			good, bad := got.lines()
			assert.Equal(t, []int{2, 5, 6}, good, name)
			require.Equal(t, []int{4}, bad, name)
			assert.ErrorContains(t, got.rows[1].Err, "Line 4 ", name)
		}
	}
}

func TestAListKeepsDelimitersInItsURLs(t *testing.T) {
	t.Parallel()
	const list = "https://example.com/@1.5,2.5\n\nexample.com/b;c\nhttps://example.com/d\n"
	for _, above := range []string{"", "URL\n", "My links\n"} {
		got := read(t, above+list)
		assert.Len(t, got.columns, 1)
		assert.Equal(t, [][]string{{"https://example.com/@1.5,2.5"}, {"example.com/b;c"}, {"https://example.com/d"}}, got.cells())
	}
	_, bad := read(t, list+"https://example.com/e (old)").lines()
	assert.Equal(t, []int{5}, bad)
}

func TestColumnsGetDistinctNames(t *testing.T) {
	t.Parallel()
	got := read(t, "one;https://example.com/a\ntwo;https://example.com/b\n")
	assert.Equal(t, []string{"Column 1", "Column 2"}, got.columns)
	assert.Len(t, got.rows, 2)
	assert.Equal(t, []string{"Ziel", "Column 2", "ziel (2)"}, read(t, "Bericht\nZiel;;ziel\nhttps://example.com/a,b;x;y").columns)
}

func TestJSONInAnyEnvelopeGivesTheSameRows(t *testing.T) {
	t.Parallel()
	const a, b = `{"url":"https:\/\/example.com/a","id":12345678901234567890}`, `{"tags":["x"],"URL":"b","id":null}`
	for _, file := range []string{
		"[" + a + "," + b + "]",
		a + "\r\n\r\n" + b,
		"{\n" + a[1:] + "\n{\n" + b[1:],
		`{"total":2,"links":{"next":null},"data":[` + a + "," + b + `],"more":{"data":[1]}}`,
		`{"links":{"link_1":` + a + `,"link_2":` + b + `},"stats":{"total_links":"2"}}`,
		`[{"type":"header","version":"5"},{"type":"database"},{"type":"table","data":[` + a + `]},{"type":"table","data":[]},{"type":"table","data":[` + b + `]}]`,
		`{"shortUrls":{"data":[` + a + `],"pagination":{}}}` + "\n" + `{"shortUrls":{"data":[` + b + `]}}`,
	} {
		got := read(t, file)
		assert.Equal(t, []string{"url", "id", "tags"}, got.columns, file)
		require.Equal(t, [][]string{{"https://example.com/a", "12345678901234567890"}, {"b", "", `["x"]`}}, got.cells(), file)
		assert.JSONEq(t, b, string(got.rows[1].JSON))
	}
}

func TestJSONRowsKnowTheirLines(t *testing.T) {
	t.Parallel()
	good, bad := read(t, "[\n {\n  \"url\": \"a\"\n },\n 7,\n\n \"b\"\n]").lines()
	assert.Equal(t, []int{2, 7}, good)
	assert.Equal(t, []int{5}, bad)

	good, bad = read(t, "{\"url\":\"a\"}\n{\"url\":\n{\"url\":\"c\"}").lines()
	assert.Equal(t, []int{1, 3}, good)
	assert.Equal(t, []int{2}, bad)
}

func TestAnUnreadableFileIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, cause string }{
		{"", "empty"},
		{",,\n,,\n", "empty"},
		{"\xd0\xcf\x11\xe0\xa1\xb1", "xls"},
		{"\x1f\x8b\x08\x00", "gzip"},
		{"<!DOCTYPE html>", "HTML"},
		{"\x89PNG\r\n\x1a\n\x00\x01", "not text"},
		{"```json\n[{\"url\":\"a\"}]\n```", "Markdown fence"},
		{"// Links\n{\"url\":\"a\"}", "comment"},
		{"PK\x03\x04cut", "damaged"},
		{"SQLite format 3\x00\x10", "SQLite"},
		{"-- dump\n/*!40101 SET NAMES utf8 */;\nINSERT INTO `url` VALUES ('a','https://example.com');", "SQL, which"},
		{"# Old pages\n/a  https://example.com/a  301\n", "_redirects"},
		{"Redirect 301 /a https://example.com/a", "Apache"},
		{"location = /a { return 301 https://example.com/a; }", "nginx"},
		{"links:\n  - code: a\n    url: https://example.com/a\n", "YAML"},
		{"a: https://example.com/a\nb: https://example.com/b\n", "YAML"},
		{`[{"type":"header","version":"5"},{"type":"table","data":[{"url":"a"}]}`, "cut short"},
		{`[{"url":"a"}`, "cut short"},
		{`{"data":[{"url":"a"}]`, "cut short"},
		{"[{\"url\":\"a\"},\n{\"url\":\"b\"},\n{url}]", "line 2"},
		{`[{"url":"` + strings.Repeat("a", 2*maxRowSize), "longer than 4 MB"},
		{"url\n" + strings.Repeat("a", 2*maxRowSize), "Line 2 is longer"},
	} {
		_, err := readAll(strings.NewReader(c.file))
		assert.ErrorContains(t, err, c.cause)
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), c.cause)
	}
}

func TestAFailingSourceGivesItsErrorAndNoHalfRow(t *testing.T) {
	t.Parallel()
	const url = "https://example.com/whole"
	down := errors.New("store is down")
	for _, file := range []string{
		strings.Repeat(url+"\n", 4000) + url[:20],
		"[" + strings.Repeat(`"`+url+`",`, 4000),
	} {
		got, err := readAll(io.MultiReader(strings.NewReader(file), iotest.ErrReader(down)))
		require.ErrorIs(t, err, down)
		assert.Equal(t, url, got.rows[len(got.rows)-1].Cells[0])
	}
}

func TestWrittenCellsAreNeverFormulas(t *testing.T) {
	t.Parallel()
	var file bytes.Buffer
	w := NewWriter(&file)
	require.NoError(t, w.Write([]string{"=1+1", "+1", "-1", "@a", " =1", "'=1", "'tis", "a=b", ""}))
	require.NoError(t, w.Flush())
	assert.Equal(t, "\ufeff'=1+1,'+1,'-1,'@a,' =1,''=1,'tis,a=b,\n", file.String())
}

func TestWrittenCellsReadBackTheSame(t *testing.T) {
	t.Parallel()
	text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@'\" ,;|\t\r\naü＝")))
	property.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		w := NewWriter(&file)
		require.NoError(t, w.Write([]string{"title", "url", "note"}))
		var rows [][]string
		for range 3 {
			rows = append(rows, []string{text.Draw(t, "title"), "https://example.com", text.Draw(t, "note")})
			require.NoError(t, w.Write(rows[len(rows)-1]))
		}
		require.NoError(t, w.Flush())
		got, err := readAll(&file)
		require.NoError(t, err)
		assert.Equal(t, rows, got.cells())
	})
}

func FuzzAnyFileGivesRowsOrAFault(f *testing.F) {
	for _, seed := range []string{"url;title\na;\"b", "sep=;", `{"data":[{"a":1},""]}`, "{}\n\u00a0", "\xff\xfea\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		_, err := readAll(strings.NewReader(file))
		assert.NotEqual(t, fault.Internal, fault.CodeOf(err))
	})
}

func TestAFirstRowWithAURLWithoutASchemeIsNotAHeader(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"www.example.com", "Example.com/a", "example.com:8080/a", "example.com?a=1", "пример.рф/a"} {
		assert.Equal(t, [][]string{{url, "First"}, {"example.com/b", "Second"}}, read(t, url+",First\nexample.com/b,Second\n").cells(), url)
	}
	for _, heading := range []string{"Dest.URL?", "No.Clicks/Day"} {
		assert.Equal(t, []string{"url", heading}, read(t, "url,"+heading+"\nexample.com/b,1\n").columns, heading)
	}
}
