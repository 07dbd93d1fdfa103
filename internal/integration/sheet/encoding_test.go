package sheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

func TestBytesThatAreNotInTheEncodingRefuseTheWholeFile(t *testing.T) {
	t.Parallel()
	const row = "https://example.com/a,Plain\n"
	for _, c := range []struct {
		file     string
		encoding Encoding
		cause    string
	}{
		{"url,title\n" + row + "https://example.com/b,Caf\xe9\n", "", "Line 3 is not UTF-8"},
		{"url,title\n" + strings.Repeat(row, 9000) + "https://example.com/b,Gr\xc3", "UTF-8", "Line 9002 is not UTF-8"},
		{"url,title\nhttps://example.com/a,\"Two\nlin\xe9s\"\n", "", "Line 3 is not UTF-8"},
		{"[{\"url\":\"a\",\n\"title\":\"\xe9\"}]", "", "Line 2 is not UTF-8"},
		{"{\"url\":\"a\"}\n{\"url\":\"\xe9\"}", "", "Line 2 is not UTF-8"},
		{"u\x00r\x00l\x00\n\x00", "", "Line 1 is not UTF-8"},
		{"url,title\nhttps://example.com/b,Caf\xe9\n", "euc-kr", "Line 2 is not euc-kr"},
		{byteOrderMark + "url,title\nhttps://example.com/b,Caf\xe9\n", "windows-1252", "byte order mark"},
		{"url\n" + row, "klingon", `"klingon" is not an encoding`},
	} {
		_, err := readIn(c.encoding, strings.NewReader(c.file))
		require.ErrorContains(t, err, c.cause)
		assert.Equal(t, "encoding", fault.All(err)[0].Field)
	}
}

func TestAnyLabelNamesAnEncodingButAByteOrderMarkWins(t *testing.T) {
	t.Parallel()
	for encoding, file := range map[Encoding]string{
		"Latin1":    "url\nexample.com/\xe9",
		"utf-16le":  "u\x00r\x00l\x00\n\x00e\x00x\x00a\x00m\x00p\x00l\x00e\x00.\x00c\x00o\x00m\x00/\x00\xe9\x00",
		"shift_jis": byteOrderMark + "url\nexample.com/é",
	} {
		got, err := readIn(encoding, strings.NewReader(file))
		require.NoError(t, err, encoding)
		assert.Equal(t, [][]string{{"example.com/é"}}, got.cells(), encoding)
	}
}

func TestTheCellsThatAreNotUTF8AreShownInTheEncodingsThatFitThem(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("a", 301) + strings.Repeat("\xba\xbd", 200)
	readings := map[Encoding][]string{}
	for _, r := range Readings(NonUTF8Cells(strings.NewReader("url;title\nexample.com/\xba\xbd;\"" + long + "\"\r\n"))) {
		readings[r.Encoding] = r.Cells
	}
	assert.Equal(t, []string{"example.com/봄", strings.Repeat("a", 100) + strings.Repeat("봄", 50) + "…"}, readings["euc-kr"])
	assert.Equal(t, "example.com/º½", readings["windows-1252"][0])

	for _, r := range Readings([][]byte{[]byte("Caf\xe9")}) {
		assert.NotEqual(t, Encoding("euc-kr"), r.Encoding)
	}
	assert.Empty(t, Readings(NonUTF8Cells(strings.NewReader("Café"))))
}
