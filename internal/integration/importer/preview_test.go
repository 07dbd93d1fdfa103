package importer

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/fault"
)

func TestAFileThatIsNotUTF8WaitsForItsEncoding(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header, korean = "url,title\n", "https://example.com/k,\xba\xbd\n"
	inKorean := func(p Preview) []string {
		readings := p.Readings()
		return readings[slices.IndexFunc(readings, func(r Reading) bool { return r.Encoding == "euc-kr" })].Cells
	}
	// filler takes a file past its first chunk, which it ends in the middle of a character.
	filler := func(character string) string {
		return strings.Repeat("https://example.com/,"+strings.Repeat(character, 100_001)+"\n", 6)
	}

	s.step("it is kept, and can be previewed in another", func(t *testing.T, s *site) {
		uploaded := s.upload(header + korean)
		assert.Empty(t, uploaded.Preview.Columns)
		assert.Equal(t, []string{"봄"}, inKorean(uploaded.Preview))
		_, err := s.Start(t.Context(), s.caller, uploaded.ID, Settings{})
		refused(t, err, fault.Invalid, "encoding")

		preview, err := s.Preview(t.Context(), s.caller, uploaded.ID, "euc-kr")
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"https://example.com/k", "봄"}}, preview.Rows)
		_, err = s.Preview(t.Context(), newCaller(), uploaded.ID, "euc-kr")
		refused(t, err, fault.NotFound, "id")
	})

	s.step("a bad byte far into it stops the run before the first row", func(t *testing.T, s *site) {
		uploaded := s.upload(header + filler("é") + korean)
		assert.Equal(t, []string{"url", "title"}, uploaded.Preview.Columns)
		failed := s.finish(s.start(uploaded.ID, Settings{}))
		assert.Contains(t, failed.Failure, "Line 8 is not UTF-8")
		assert.Equal(t, []string{"encoding"}, failed.FailureFields)
		assert.Equal(t, []string{"봄"}, inKorean(failed.Preview))
		assert.Zero(t, s.count())
	})

	s.step("the upload's encoding serves a run that names none", func(t *testing.T, s *site) {
		uploaded, err := s.Upload(t.Context(), s.caller, "", "euc-kr", strings.NewReader(header+korean+filler("\xba\xbd")))
		require.NoError(t, err)
		assert.Equal(t, "봄", uploaded.Preview.Rows[0][1])
		assert.Equal(t, "봄", s.result(s.finish(s.start(uploaded.ID, Settings{})).ID, "title")[0])
	})

	s.step("the result of an import that took it for Windows-1252 stays readable", func(t *testing.T, s *site) {
		guessed := s.imported(header+"https://example.com/,Caf\xe9\n", Settings{Encoding: "windows-1252"}).ID
		unicode := s.imported(header+"https://example.com/,Café\n", Settings{}).ID
		_, err := s.imports.UpdateMany(t.Context(), bson.M{"workspace": s.caller.Workspace}, bson.M{"$unset": bson.M{"plan.encoding": ""}})
		require.NoError(t, err)
		require.NoError(t, recordGuessedEncodings(t.Context(), s.db))
		assert.Equal(t, []string{"Café"}, s.result(guessed, "title"))
		assert.Equal(t, []string{"Café"}, s.result(unicode, "title"))
	})
}
