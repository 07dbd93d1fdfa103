package sheet

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	urlA = "https://example.com/a"
	urlB = "https://example.com/b"
)

// grid returns the parts of a sheet whose rows have bars between their cells. A cell is text, or
// its own XML if it starts with "<c". The rest follows the rows.
func grid(rest string, rows ...string) map[string]string {
	var sheet strings.Builder
	for i, row := range rows {
		if row == "" {
			continue
		}
		fmt.Fprintf(&sheet, `<row r="%d">`, i+1)
		for cell := range strings.SplitSeq(row, "|") {
			if !strings.HasPrefix(cell, "<c") {
				cell = `<c t="inlineStr"><is><t>` + cell + `</t></is></c>`
			}
			sheet.WriteString(cell)
		}
		sheet.WriteString("</row>")
	}
	return map[string]string{"xl/worksheets/2.xml": "<worksheet><sheetData>" + sheet.String() + "</sheetData>" + rest + "</worksheet>"}
}

func merges(refs string) string {
	return `<mergeCells><mergeCell ref="` + strings.ReplaceAll(refs, " ", `"/><mergeCell ref="`) + `"/></mergeCells>`
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

func calculated(formula, result string) string {
	return `<c t="str"><f>` + escaped(formula) + `</f><v>` + result + `</v></c>`
}

func uncalculated(formula string) string { return `<c><f>` + escaped(formula) + `</f><v/></c>` }

func TestMergedCells(t *testing.T) {
	t.Parallel()
	const a, b = urlA, urlB
	for name, c := range map[string]struct {
		merged     string
		rows, want []string
	}{
		"down":                     {"B2:B3", []string{"url|tags", a + "|x", b, a}, []string{"url|tags", a + "|x", b + "|x", a + "|"}},
		"out of order":             {"B4:B5 B2:B3", []string{"url|tags", a + "|x", b, a + "|y", b}, []string{"url|tags", a + "|x", b + "|x", a + "|y", b + "|y"}},
		"empty first cell":         {"B2:B3 B4:B6", []string{"url|tags", a + "|x", b, "", a}, []string{"url|tags", a + "|x", b + "|x", a + "|"}},
		"over hidden values":       {"B2:C3", []string{"url|tags|code", a + "|x|old", b + "|old|old"}, []string{"url|tags|code", a + "|x|", b + "|x|"}},
		"destination, two codes":   {"A2:A3", []string{"url|code", a + "|x", "|y"}, []string{"url|code", a + "|x", a + "|y"}},
		"destination, empty rows":  {"A2:A5 B2:B5", []string{"url|code", a + "|x", "|", "", "old", b + "|y"}, []string{"url|code", a + "|x", b + "|y"}},
		"the whole sheet":          {"B2:XFD1048576", []string{"url|tags", a + "|x", b}, []string{"url|tags", a + "|x", b + "|x"}},
		"title":                    {"A1:B2", []string{"Spring", "|", "url|code", a + "|x"}, []string{"url|code", a + "|x"}},
		"title, no header":         {"A1:B1", []string{"Title", a + "|x"}, []string{"Column 1|Column 2", a + "|x"}},
		"title, one column":        {"A1:D1", []string{"Spring", "Address", a}, []string{"Address", a}},
		"title that is a URL":      {"A1:B1", []string{b, "Address|Name", a + "|x"}, []string{"Address|Name", a + "|x"}},
		"title that mentions one":  {"A1:B1", []string{"Links of " + b, a + "|x"}, []string{"Column 1|Column 2", a + "|x"}},
		"first link across":        {"A1:B1", []string{b, a + "|x"}, []string{"Column 1|Column 2", b + "|", a + "|x"}},
		"every row across":         {"A1:C1 A2:C2 A3:C3", []string{"url", a, b}, []string{"url", a, b}},
		"header across":            {"A1:B1 A2:B2", []string{"url||title", a + "||x"}, []string{"url|Column 2|title", a + "||x"}},
		"header down":              {"A1:A2 B1:B2", []string{"url|title", "|", a + "|x"}, []string{"url|title", a + "|x"}},
		"header with groups":       {"A1:A2 C1:D1", []string{"url|title|More", "||tags|code", a + "|x|y|z"}, []string{"url|title|tags|code", a + "|x|y|z"}},
		"header with a note":       {"A1:A2", []string{"url|title", "|(optional)", a + "|x"}, []string{"url|title", a + "|x"}},
		"header down beside links": {"B1:B9", []string{"url|title", "bad", a}, []string{"url|title", "bad|", a + "|"}},
	} {
		got := read(t, xlsx(t, grid(merges(c.merged), c.rows...)))
		lines := []string{strings.Join(got.columns, "|")}
		for _, row := range got.rows {
			assert.NoError(t, row.Err, name)
			lines = append(lines, strings.Join(row.Cells, "|"))
		}
		assert.Equal(t, c.want, lines, name)
	}
}

func TestAMergedCellRepeatsItsHyperlinkAndFormula(t *testing.T) {
	t.Parallel()
	rest := merges("A2:A3 B2:B3") + `<hyperlinks><hyperlink ref="A2" r:id="h"/></hyperlinks>`
	got := read(t, xlsx(t, grid(rest, "url|title|code", "Shop|"+uncalculated("NOW()")+"|x", "||y")))
	require.Len(t, got.rows, 2)
	assert.Equal(t, Row{Line: 3, Cells: []string{"Shop", "", "y"}, Links: map[int]string{0: urlA}, Formulas: map[int]string{1: "=NOW()"}}, got.rows[1])
}

// first returns the text, link and formula of a row's first cell.
func first(row Row) [3]string { return [3]string{row.Cells[0], row.Links[0], row.Formulas[0]} }

func TestAFormulaGivesALinkOnlyIfItIsCertain(t *testing.T) {
	t.Parallel()
	const none, unsure = "no result", "unsure"
	// B2 is a text, C2 a number shown as 00042, D2 a fraction and E2 an error.
	const others = `|b|<c s="2"><v>42</v></c>|<c><v>0.1</v></c>|<c t="e"><v>#N/A</v></c>`
	for _, c := range []struct{ formula, result, text, link string }{
		{`HYPERLINK("https://example.com/a","Open")`, "Open", "Open", urlA},
		{`hyperlink( "https://example.com/?q=""a,b)""" , UPPER(B2) )`, "B", "B", `https://example.com/?q="a,b)"`},
		{`HYPERLINK("https://example.com/"&B2,"a.pdf")`, "a.pdf", "a.pdf", urlB},
		{`HYPERLINK("https://example.com/" & $B2 & C$2,"Open")`, "Open", "Open", urlB + "42"},
		{`HYPERLINK(LOWER(Z9))`, urlA, urlA, urlA},
		{`HYPERLINK(Z9,Z9)`, urlA, urlA, urlA},
		{`HYPERLINK("https://example.com/a")`, none, urlA, urlA},
		{`HYPERLINK("https://example.com/a",B2)`, none, "b", urlA},
		{`IF(B2="","",HYPERLINK(Z9))`, urlA, urlA, ""},
		{`IF(B2="b","",HYPERLINK(Z9,"Open"))`, "", "", ""},
		{`HYPERLINK("https://example.com/a","")`, "", "", ""},
		{`"https://example.com/"&B2`, urlB, urlB, ""},
		{`"See HYPERLINK(a,b)"`, "See", "See", ""},
		{`IF(B2="b",HYPERLINK("https://example.com/a","a.pdf"),"")`, "a.pdf", "a.pdf", unsure},
		{`IF(B2="",HYPERLINK(Z9),HYPERLINK(Z8,"a.pdf"))`, "a.pdf", "a.pdf", unsure},
		{`HYPERLINK("https://example.com/a","a")&".pdf"`, "a.pdf", "a.pdf", unsure},
		{`HYPERLINK("https://example.com/"&B1,"Open")`, "Open", "Open", unsure},
		{`HYPERLINK("https://example.com/"&Notes!B2,"Open")`, "Open", "Open", unsure},
		{`HYPERLINK("https://example.com/"&B2:B3,"Open")`, "Open", "Open", unsure},
		{`HYPERLINK("https://example.com/"&D2,"Open")`, "Open", "Open", unsure},
		{`HYPERLINK("https://example.com/"&E2,"Open")`, "Open", "Open", unsure},
		{`HYPERLINK("https://example.com/"&F2,"Open")`, "Open", "Open", unsure},
		{`HYPERLINK("#Notes!A1","a.pdf")`, "a.pdf", "a.pdf", unsure},
		{`HYPERLINK("https://example.com/a","Open"`, "Open", "Open", unsure},
		{`HYPERLINK("https://example.com/a",UPPER(B2))`, none, "", unsure},
		{`"https://example.com/"&B2`, none, "", unsure},
	} {
		cell, want := calculated(c.formula, c.result), [3]string{c.text, c.link}
		if c.result == none {
			cell = uncalculated(c.formula)
		}
		if c.link == unsure {
			want = [3]string{c.text, "", "=" + c.formula}
		}
		got := read(t, xlsx(t, grid("", "url|title|c|d|e", cell+others, urlA)))
		assert.Equal(t, want, first(got.rows[0]), c.formula)
		assert.NoError(t, got.rows[0].Err, c.formula)
	}
}

func TestAFormulaWithoutAResultLeavesItsCellEmpty(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		`<c t="str"><f>B2</f></c>`:                                              "=B2",
		`<c><f>B2</f><v>0</v></c>`:                                              "=B2",
		`<c t="e"><v>#N/A</v></c>`:                                              "#N/A",
		`<c t="str"><f t="shared" si="7"/><v>a.pdf</v></c>`:                     "=?",
		`<c t="e"><f>HYPERLINK("https://example.com/a",B2)</f><v>#REF!</v></c>`: `=HYPERLINK("https://example.com/a",B2)`,
	} {
		parts := grid("", "url|title", cell+"|x", urlA)
		parts["xl/workbook.xml"] = `<workbook>` + sheetsXML + `<calcPr fullCalcOnLoad="1"/></workbook>`
		assert.Equal(t, Row{Line: 2, Cells: []string{"", "x"}, Formulas: map[int]string{0: want}}, read(t, xlsx(t, parts)).rows[0])
	}
	assert.Equal(t, []string{urlA, "0"}, read(t, xlsx(t, grid("", "url|n", urlA+"|<c><f>1-1</f><v>0</v></c>"))).rows[0].Cells)
}

func TestRowsOfUnknownLinksAreStillTheData(t *testing.T) {
	t.Parallel()
	const formula = `HYPERLINK(Notes!A1,"Open")`
	r, err := Open(strings.NewReader(xlsx(t, grid("", "x|"+uncalculated(formula), "|"+uncalculated(formula)))), "", knownName)
	require.NoError(t, err)
	defer r.Close()
	assert.Equal(t, []string{"Column 1", "Column 2"}, r.Columns())
	for line, text := range []string{"x", ""} {
		row, err := r.next()
		require.NoError(t, err)
		assert.Equal(t, Row{Line: line + 1, Cells: []string{text, ""}, Formulas: map[int]string{1: "=" + formula}}, row)
	}
}

func TestAFormulaThatFillsManyCellsIsReadInEach(t *testing.T) {
	t.Parallel()
	filled := func(attributes, formula string) string {
		return `<c t="str"><f ` + attributes + `>` + escaped(formula) + `</f><v>a.pdf</v></c>`
	}
	got := read(t, xlsx(t, grid("", "url|title",
		filled(`t="shared" si="0" ref="A2:A3"`, `HYPERLINK("https://example.com/B2/"&B2,"a.pdf")`)+"|x",
		filled(`t="shared" si="0"`, "")+"|y",
		filled(`t="shared" si="1" ref="A4:A5"`, `HYPERLINK($Z$1&LOG10(B4)&B$4,"a.pdf")`)+"|x",
		filled(`t="shared" si="1"`, "")+"|y",
		filled(`t="array" ref="A6:A7"`, `HYPERLINK(Y6:Y7,Z6:Z7)`),
		"b.pdf",
		urlA,
	)))
	var cells [][3]string
	for _, row := range got.rows {
		cells = append(cells, first(row))
	}
	assert.Equal(t, [][3]string{
		{"a.pdf", "https://example.com/B2/x"},
		{"a.pdf", "https://example.com/B2/y"},
		{"a.pdf", "", `=HYPERLINK($Z$1&LOG10(B4)&B$4,"a.pdf")`},
		{"a.pdf", "", `=HYPERLINK($Z$1&LOG10(B5)&B$4,"a.pdf")`},
		{"a.pdf", "", `=HYPERLINK(Y6:Y7,Z6:Z7)`},
		{"b.pdf", "", `={HYPERLINK(Y6:Y7,Z6:Z7)}`},
		{urlA},
	}, cells)
}

func TestAHyperlinkNeverGivesAWrongDestination(t *testing.T) {
	t.Parallel()
	const other = `HYPERLINK("https://example.com/b","Open")`
	for _, c := range []struct {
		cell, links string
		want        [3]string
	}{
		{"Shop", `ref="A1:XFD1048576" r:id="a"/><hyperlink ref="A1:B1" location="A1"`, [3]string{"Shop", urlA}},
		{"Shop", `ref="A2:A3" r:id="a"/><hyperlink ref="A2" r:id="b"`, [3]string{"Shop", urlB}},
		{"", `ref="A2" r:id="a"`, [3]string{}},
		{" ", `ref="A2" r:id="a"`, [3]string{" "}},
		{"a.pdf", `ref="A2" location="Notes!A1"`, [3]string{"a.pdf", "", `=HYPERLINK("#Notes!A1")`}},
		{"a.pdf", `ref="A2" r:id="inside"`, [3]string{"a.pdf", "", `=HYPERLINK("#Notes!A1:B2")`}},
		{"a.pdf", `ref="A2" r:id="missing"`, [3]string{"a.pdf", "", `=HYPERLINK("")`}},
		{"Open", `ref="A2" r:id="file"`, [3]string{"Open", "", `=HYPERLINK("a.pdf")`}},
		{urlB, `ref="A2" location="Notes!A1"`, [3]string{urlB}},
		{calculated(other, "Open"), `ref="A2" r:id="b"`, [3]string{"Open", urlB}},
		{calculated(other, "Open"), `ref="A2" r:id="a"`, [3]string{"Open", "", "=" + other}},
	} {
		parts := grid("<hyperlinks><hyperlink "+c.links+"/></hyperlinks>", "url|title", c.cell+"|x", urlA)
		var related strings.Builder
		for id, target := range map[string]string{"a": urlA, "b": urlB, "inside": "#Notes!A1:B2", "file": "a.pdf"} {
			fmt.Fprintf(&related, `<Relationship Id=%q Type="x/hyperlink" Target=%q/>`, id, target)
		}
		parts["xl/worksheets/_rels/2.xml.rels"] = "<Relationships>" + related.String() + "</Relationships>"
		assert.Equal(t, c.want, first(read(t, xlsx(t, parts)).rows[0]), c.links)
	}
}

func TestHiddenRowsAreRead(t *testing.T) {
	t.Parallel()
	parts := grid(`<autoFilter ref="A1:A3"/>`, "url", urlA, urlB)
	parts["xl/worksheets/2.xml"] = strings.Replace(parts["xl/worksheets/2.xml"], `r="2"`, `r="2" hidden="1"`, 1)
	assert.Equal(t, [][]string{{urlA}, {urlB}}, read(t, xlsx(t, parts)).cells())
}
