package sheet

import (
	"archive/zip"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

const (
	sheetsXML = `<sheets><sheet name="Notes" r:id="s1"/><sheet name="Links" r:id="s2"/></sheets>`
	linksXML  = `<worksheet><sheetData>
		<row r="1"><c r="A1" t="inlineStr"><is><t>Autumn</t></is></c></row>
		<row r="3"><c r="A3" t="s"><v>0</v></c><c r="B3" t="s"><v>1</v></c><c r="C3" t="str"><v>when</v></c></row>
		<row r="4"><c r="A4" t="s"><v>2</v></c><c r="B4"><v>1.2345678901E+10</v></c><c r="C4" s="1"><v>45385.5</v></c></row>
		<row r="5"><c r="A5" s="1"/></row>
		<row r="7"><c t="str"><f>HYPERLINK("https://example.com/b","B")</f><v>B</v></c><c s="2"><v>42</v></c><c t="b"><v>1</v></c></row>
		<row r="8"><c r="C8" s="3"><v>3</v></c></row>
		</sheetData><hyperlinks><hyperlink ref="A4" r:id="h" location="top"/></hyperlinks></worksheet>`
)

// xlsx returns a workbook with some of its parts replaced.
func xlsx(t *testing.T, changes map[string]string) string {
	t.Helper()
	parts := map[string]string{
		"xl/workbook.xml": `<workbook>` + sheetsXML + `</workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships>
			<Relationship Id="s1" Type="x/worksheet" Target="worksheets/1.xml"/>
			<Relationship Id="s2" Type="x/worksheet" Target="/xl/worksheets/2.xml"/>
			<Relationship Type="x/styles" Target="styles.xml"/>
			<Relationship Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
			<numFmt numFmtId="165" formatCode="[Red]0 &quot;days&quot;"/></numFmts>
			<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
		"xl/strings.xml":                 `<sst><si><t>url</t></si><si><t>title</t></si><si><r><t>Our_x0020_</t></r><r><t>shop</t></r></si></sst>`,
		"xl/worksheets/1.xml":            `<worksheet><sheetData><row><c t="str"><v>Read me</v></c></row></sheetData></worksheet>`,
		"xl/worksheets/2.xml":            linksXML,
		"xl/worksheets/_rels/2.xml.rels": `<Relationships><Relationship Id="h" Type="x/hyperlink" Target="https://example.com/a"/></Relationships>`,
	}
	maps.Copy(parts, changes)
	return zipped(t, parts)
}

func zipped(t *testing.T, parts map[string]string) string {
	t.Helper()
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.String()
}

func TestAWorkbookGivesDatesHyperlinksAndNumbersInFull(t *testing.T) {
	t.Parallel()
	assert.Equal(t, table{[]string{"url", "title", "when"}, []Row{
		{Line: 4, Cells: []string{"Our shop", "12345678901", "2024-04-03 12:00:00"}, Links: map[int]string{0: "https://example.com/a#top"}},
		{Line: 7, Cells: []string{"B", "00042", "true"}, Links: map[int]string{0: "https://example.com/b"}, Computed: map[int]bool{0: true}},
		{Line: 8, Cells: []string{"", "", "3"}},
	}}, read(t, xlsx(t, nil)))
}

func TestAWorkbookMayCountDaysFrom1904(t *testing.T) {
	t.Parallel()
	got := read(t, xlsx(t, map[string]string{"xl/workbook.xml": `<workbook><workbookPr date1904="1"/>` + sheetsXML + `</workbook>`}))
	assert.Equal(t, "2028-04-04 12:00:00", got.rows[0].Cells[2])
}

func TestAWorkbookIsNeverReadInPart(t *testing.T) {
	t.Parallel()
	for cause, changes := range map[string]map[string]string{
		`"Notes" and "Links" both have links`: {"xl/worksheets/1.xml": `<row><c t="str"><v>https://example.com</v></c></row>`},
		"cut short":                           {"xl/worksheets/2.xml": strings.Split(linksXML, `<row r="7"`)[0]},
		"no string":                           {"xl/strings.xml": `<sst/>`},
		"more than 2000 hyperlinks":           grid(strings.Repeat(`<hyperlink ref="A1:Z99999" r:id="h"/>`, maxRangesOnLine+1), "url"),
		"need over 64 MB":                     grid(strings.Repeat(`<hyperlink ref="A1" location="`+strings.Repeat("a", 1<<20)+`"/>`, 64), "url"),
		"not a range":                         grid(merges("A1:"), "url"),
		"over 4 MB":                           {"xl/strings.xml": `<sst><si><t>` + strings.Repeat("a", maxRowSize+headSize)},
	} {
		_, err := readAll(strings.NewReader(xlsx(t, changes)))
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), cause)
	}
}

func TestAStrictWorkbookIsReadWhateverItsPartsAreNamed(t *testing.T) {
	t.Parallel()
	const strict = "http://purl.oclc.org/ooxml/officeDocument/relationships"
	const spaces = ` xmlns:x="http://purl.oclc.org/ooxml/spreadsheetml/main" xmlns:r="` + strict + `"`
	related := func(kind, target string) string {
		return `<Relationships><Relationship Id="r" Type="` + strict + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	for _, dir := range []string{"", "book/"} {
		got := read(t, zipped(t, map[string]string{
			"_rels/.rels":               related("officeDocument", "/"+dir+"main.xml"),
			dir + "main.xml":            `<x:workbook conformance="strict"` + spaces + `><x:sheets><x:sheet name="A" r:id="r"/></x:sheets></x:workbook>`,
			dir + "_rels/main.xml.rels": related("worksheet", "a.xml"),
			dir + `_rels\a.xml.rels`:    related("hyperlink", urlA),
			dir + "a.xml": `<x:worksheet` + spaces + `><x:sheetData><x:row><x:c t="str"><x:v>Shop</x:v></x:c>
				<x:c t="d"><x:v>2024-04-03T15:04:04.99999979</x:v></x:c><x:c t="d"><x:v>2024-04-03</x:v></x:c></x:row></x:sheetData>
				<x:hyperlinks><x:hyperlink ref="A1" r:id="r"/></x:hyperlinks></x:worksheet>`,
		}))
		assert.Equal(t, []Row{{Line: 1, Cells: []string{"Shop", "2024-04-03 15:04:05", "2024-04-03 00:00:00"}, Links: map[int]string{0: urlA}}}, got.rows)
	}
}

func TestAnotherZippedFormatIsRefusedByName(t *testing.T) {
	t.Parallel()
	office := func(main, content string) map[string]string {
		return map[string]string{"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="` + main + `"/></Relationships>`, main: content}
	}
	for name, parts := range map[string]map[string]string{
		"(ods). Save it":             {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": ""},
		"(odt, odp). Copy":           {"mimetype": "application/vnd.oasis.opendocument.text"},
		"Numbers":                    {"Index/Document.iwa": ""},
		"(xlsb). Save it":            office("xl/workbook.bin", "\x83\x01"),
		"(docx). Copy":               office("word/document.xml", `<?xml version="1.0"?><w:document/>`),
		"(pptx). Copy":               office("ppt/presentation.xml", "<p:presentation/>"),
		`holds "links.CSV". Unpack`:  {"__MACOSX/._links.CSV": "", "export/links.CSV": "url"},
		"not an xlsx workbook":       {"photo.png": ""},
		"xl/workbook.xml is missing": {"[Content_Types].xml": ""},
	} {
		_, err := readAll(strings.NewReader(zipped(t, parts)))
		assert.ErrorContains(t, err, name)
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), name)
	}
}
