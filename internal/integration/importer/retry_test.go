package importer

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/link"
)

// workbook has the rows' XML in its first sheet. Style 1 is a date.
func workbook(t *testing.T, rows ...string) string { return workbookBeside(t, "", nil, rows...) }

// workbookBeside has a second sheet, named Other, in the given state.
func workbookBeside(t *testing.T, state string, other []string, rows ...string) string {
	sheetOf := func(rows []string) string {
		return "<worksheet><sheetData><row>" + strings.Join(rows, "</row><row>") + "</row></sheetData></worksheet>"
	}
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"_rels/.rels":     `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="Links" r:id="s"/><sheet name="Other" state="` + state + `" r:id="o"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="s" Type="x/worksheet" Target="1.xml"/>
			<Relationship Id="o" Type="x/worksheet" Target="2.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"xl/1.xml":      sheetOf(rows),
		"xl/2.xml":      sheetOf(other),
	} {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.String()
}

func textCells(cells ...string) string {
	return `<c t="str"><v>` + strings.Join(cells, `</v></c><c t="str"><v>`) + `</v></c>`
}

func (s *site) resultFile(id ID) string {
	return s.written(func(w io.Writer) error { return s.WriteResult(s.t.Context(), s.caller, id, w) })
}

func TestAnOrdinaryRetryMakesNoSecondLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const page = "https://example.com/"
	labelled := func(formula string) string {
		return `<c t="str"><f>HYPERLINK(` + formula + `,"shop.example")</f><v>shop.example</v></c>`
	}

	for name, file := range map[string]string{
		"CSV":  "url,title\n" + page + "a,A\nbroken url,B\n",
		"list": page + "a\nbroken\n",
		"JSON": `[{"url":"` + page + `a","tags":["x"],"metadata":"7"},{"url":"broken"}]`,
		"xlsx": workbook(t, textCells("url"), labelled(`"`+page+`a"`), textCells("broken")),
	} {
		s.step("the result of a "+name+" file, with a row mended", func(t *testing.T, s *site) {
			first := s.imported(file, Settings{})
			require.Equal(t, Counts{Created: 1, Failed: 1}, first.Counts)
			mended := strings.NewReplacer("\nbroken url,", "\n"+page+"b,", "\nbroken,", "\n"+page+"b,").Replace(s.resultFile(first.ID))
			second := s.imported(mended, Settings{})
			assert.Equal(t, Counts{Created: 1, Unchanged: 1}, second.Counts)
			assert.Empty(t, s.problems(second.ID))
			assert.Equal(t, Counts{Unchanged: 2}, s.imported(s.resultFile(second.ID), Settings{}).Counts)
			assert.Len(t, s.result(second.ID, "hoplineUrl"), 2, "its columns are not doubled")
			assert.Equal(t, 2, s.count())
		})
	}

	s.step("a result whose imported rows were edited", func(t *testing.T, s *site) {
		first := s.imported("url,title\n"+page+",Old\n", Settings{})
		edited := strings.Replace(s.resultFile(first.ID), "Old", "New", 1)
		second := s.imported(edited, Settings{})
		assert.Contains(t, s.result(second.ID, "hoplineMessage")[0], "differs from the row in title")
		assert.Equal(t, Counts{Updated: 1}, s.imported(edited, Settings{OnConflict: Update}).Counts)
		assert.Equal(t, 1, s.count())

		s.caller = newCaller()
		assert.Equal(t, Counts{Created: 1}, s.imported(edited, Settings{}).Counts, "in another workspace")
	})

	s.step("a label whose address is unknown does not become one in the result", func(t *testing.T, s *site) {
		first := s.imported(workbook(t, textCells("url"), labelled(`VLOOKUP(1,Z:Z,1)`), textCells(page)), Settings{})
		assert.Equal(t, Counts{Unchanged: 1, Failed: 1}, s.imported(s.resultFile(first.ID), Settings{}).Counts)
	})

	s.step("a row that could not be read stays out until it is mended", func(t *testing.T, s *site) {
		for file, mend := range map[string]*strings.Replacer{
			"url,title,password\n" + page + "whole,,\n" + page + "short,hunter2\n":                                                                                strings.NewReplacer(",hunter2,", ",,hunter2"),
			workbook(t, textCells("url"), textCells(page+"whole"), `<c t="str"><f>HYPERLINK("`+page+`real","example.com/shown")</f><v>example.com/shown</v></c>`): strings.NewReplacer("\nexample.com/shown", "\n"+page+"real"),
		} {
			result := s.resultFile(s.imported(file, Settings{}).ID)
			again := s.imported(result, Settings{})
			assert.Equal(t, Counts{Unchanged: 1, Failed: 1}, again.Counts)
			assert.Equal(t, again.Counts, s.imported(s.resultFile(again.ID), Settings{}).Counts)
			assert.Equal(t, Counts{Unchanged: 1, Created: 1}, s.imported(mend.Replace(result), Settings{}).Counts)
		}
	})

	s.step("a result changes no link but its rows' own", func(t *testing.T, s *site) {
		s.create(s.caller, "menu", link.Input{Settings: link.Settings{URL: page + "ours"}})
		result := s.resultFile(s.imported("code,url\nmenu,"+page+"theirs\nflyer,"+page+"flyer\n,"+page+"first\n", Settings{OnConflict: NewCode}).ID)
		assert.Equal(t, Counts{Unchanged: 3}, s.imported(result, Settings{OnConflict: Update}).Counts)

		copies := strings.NewReplacer("\nflyer,", "\nposter,", "/first,", "/second,").Replace(result)
		assert.Equal(t, []string{"2 UNCHANGED ALIAS_TAKEN", "3 CREATED INVALID", "4 CREATED INVALID"}, s.problems(s.imported(copies, Settings{OnConflict: Update}).ID))
		assert.Equal(t, page+"ours", s.link("menu").URL)
		assert.Equal(t, []string{"flyer"}, s.link("flyer").Codes)
	})

	s.step("an edited result does not bring back a deleted link", func(t *testing.T, s *site) {
		first := s.imported("url,title\n"+page+",Old\n", Settings{})
		require.NoError(t, s.links.Delete(t.Context(), s.caller, s.link(strings.TrimPrefix(s.result(first.ID, "hoplineUrl")[0], "https://hop.example/")).ID, nil))
		assert.Equal(t, Counts{Skipped: 1}, s.imported(strings.Replace(s.resultFile(first.ID), "Old", "New", 1), Settings{}).Counts)
	})

	s.step("an address that the spreadsheet made a hyperlink of", func(t *testing.T, s *site) {
		s.imported(workbook(t, textCells("url"), `<c t="str"><f>HYPERLINK("http://www.example.com/a","www.example.com/a")</f><v>www.example.com/a</v></c>`), Settings{})
		assert.Equal(t, Counts{Unchanged: 1}, s.imported("url\nwww.example.com/a\n", Settings{}).Counts)
	})

	s.step("in one file, another spelling is another row", func(t *testing.T, s *site) {
		assert.Equal(t, Counts{Created: 2}, s.imported("url;article\n"+page+";1.500\n"+page+";1500\n", Settings{}).Counts)
	})

	s.step("a column of codes that an earlier import did not know", func(t *testing.T, s *site) {
		const file = "Destination,Slashtag\n" + page + ",learnt\n"
		s.imported(file, Settings{Mapping: []Assignment{{Field: "code"}}})
		assert.Equal(t, Counts{Updated: 1}, s.imported(file, Settings{}).Counts)
	})

	book := workbook(t, textCells("url", "created", "clicks", "sent", "paid", "price", "share"),
		textCells(page)+`<c s="1"><v>45385</v></c><c><v>1234</v></c><c s="1"><v>45395</v></c><c t="b"><v>1</v></c><c><v>12.5</v></c><c><v>0.07</v></c>`,
		textCells(page)+`<c s="1"><v>45355</v></c><c><v>1234</v></c><c s="1"><v>45395</v></c><c t="b"><v>1</v></c><c><v>12.5</v></c><c><v>0.07</v></c>`)
	saved := "url;created;clicks;sent;paid;price;share\r\n" + page + ";4/3/2024;1,234;13.04.2024;TRUE;12,50 €;7%\r\n" + page + ";3/4/2024;1,234;13.04.2024;TRUE;12,50 €;7%\r\n"
	for name, files := range map[string][2]string{"a workbook and then its CSV": {book, saved}, "a CSV file and then its workbook": {saved, book}} {
		s.step(name, func(t *testing.T, s *site) {
			first := s.imported(files[0], Settings{DateOrder: "MDY"})
			assert.Equal(t, Counts{Created: 2}, first.Counts, "3 April is not 4 March")
			second := s.imported(files[1], Settings{DateOrder: "MDY", TimeZone: "Asia/Seoul"})
			assert.Equal(t, s.result(first.ID, "hoplineUrl"), s.result(second.ID, "hoplineUrl"))
			assert.Equal(t, 2, s.count())
		})
	}

	s.step("the same file with another date order", func(t *testing.T, s *site) {
		const file = "url,expires\n" + page + ",27.03.15\n"
		s.imported(file, Settings{DateOrder: "DMY"})
		assert.Equal(t, Counts{Updated: 1}, s.imported(file, Settings{DateOrder: "YMD", OnConflict: Update, LiftRestrictions: true}).Counts)
	})

	withCodes := Settings{Mapping: []Assignment{{"code", "Kürzel"}}}
	file := func(codes ...string) (file string) {
		for _, code := range codes {
			file += fmt.Sprintf("%s%s,%[2]s,2024-04-03\n", page, code)
		}
		return "url,Kürzel,created\n" + file
	}
	s.step("the same upload with its codes mapped", func(t *testing.T, s *site) {
		s.create(newCaller(), "taken", link.Input{Settings: link.Settings{URL: page}})
		id := s.imported(file("free", "taken", "dropped"), Settings{}).ID
		generated := strings.Split(strings.ReplaceAll(strings.Join(s.result(id, "hoplineUrl"), " "), "https://hop.example/", ""), " ")
		require.NoError(t, s.links.Delete(t.Context(), s.caller, s.link(generated[2]).ID, nil))

		for _, dry := range []bool{true, false} {
			settings := Settings{Mapping: withCodes.Mapping, OnConflict: NewCode, DryRun: dry}
			assert.Equal(t, Counts{Created: 1, Updated: 1, Unchanged: 1}, s.finish(s.start(id, settings)).Counts)
			assert.Equal(t, []string{"3 UNCHANGED ALIAS_TAKEN"}, s.problems(id))
			assert.Equal(t, "https://hop.example/free", s.result(id, "hoplineUrl")[0])
		}
		assert.Equal(t, []string{"free", generated[0]}, s.link("free").Codes)
		assert.Equal(t, Counts{Unchanged: 3}, s.finish(s.start(id, withCodes)).Counts)
		assert.Equal(t, 3, s.count())
	})

	s.step("which adds no code without the scope to change links", func(t *testing.T, s *site) {
		s.imported(file("denied"), Settings{})
		s.caller = s.with(auth.CreateLinks, auth.ReadLinks)
		assert.Equal(t, []string{"2 UNCHANGED ALIAS_TAKEN"}, s.problems(s.imported(file("denied"), withCodes).ID))
		assert.Equal(t, 1, s.count())
	})
}
