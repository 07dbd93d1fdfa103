package sheet

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

// The archive's checksums would stop a changed file, so it is one part that varies.
func FuzzAnyPartOfAWorkbookGivesRowsOrAFault(f *testing.F) {
	parts := []string{"xl/worksheets/2.xml", "xl/strings.xml", "xl/styles.xml", "xl/workbook.xml", "xl/worksheets/_rels/2.xml.rels"}
	for part, seed := range []string{
		linksXML,
		`<sst><si><t>url</t></si><si><t>_xD83D__xDE00_</t><rPh><t>x</t></rPh></si><si><r><t>a</t></r></si></sst>`,
		`<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellXfs><xf numFmtId="164"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
		`<workbook><workbookPr date1904="1"/>` + sheetsXML + `</workbook>`,
		`<Relationships><Relationship Id="h" Type="x/hyperlink" Target="../a"/></Relationships>`,
	} {
		f.Add(uint8(part), seed)
	}
	f.Add(uint8(0), grid(merges("A1:B1 A2:A3 B4:C5"), "Spring", "url|title", "|note",
		`<c t="str"><f t="shared" si="0">HYPERLINK("https://example.com/"&amp;$B4,"a")</f><v>a</v></c>|b`,
		`<c><f t="shared" si="0"/></c>|<c t="e"><f t="array" ref="B5:B6">HYPERLINK(A1)</f><v>#REF!</v></c>`)[parts[0]])
	f.Fuzz(func(t *testing.T, part uint8, content string) {
		got, err := readAll(strings.NewReader(xlsx(t, map[string]string{parts[int(part)%len(parts)]: content})))
		require.NotEqual(t, fault.Internal, fault.CodeOf(err), err)
		for _, row := range got.rows {
			require.Positive(t, row.Line)
			require.True(t, utf8.ValidString(strings.Join(row.Cells, " ")))
		}
	})
}
