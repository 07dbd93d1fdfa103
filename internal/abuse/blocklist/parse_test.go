package blocklist_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/text/encoding/unicode"

	"hopline/internal/abuse/blocklist"
)

const urlhausCSV = `################################################################
# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter
"31","2026-01-02 03:04:05","http://192.0.2.7:4431/a,b","online","","malware_download","elf,mips","https://feed.example/url/31/","r"
32;02.01.2026 03:04;https://files.example/x.exe;offline;;malware_download;;https://feed.example/url/32/;r
`

func zipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{"csv.txt": text, "__MACOSX/._csv.txt": "\x00\x05\x16"} {
		file, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(file, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.String()
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	file := gzip.NewWriter(&packed)
	_, err := io.WriteString(file, text)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return packed.String()
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	const text = `# A list
! Another kind of comment
127.0.0.1 localhost localhost.localdomain
::1 ip6-localhost ip6-loopback
fe80::1%lo0 localhost
0.0.0.0 0.0.0.0

0.0.0.0	one.example two.example#since May
  THREE.Example.  ; phishing
*.four.example
"Bücher.example",
.zip
2001:DB8::1
docs.example/d/1
` + urlhausCSV
	saved := map[string]string{
		"LF": text, "BOM": "\ufeff" + text, "twice over": text + "\ufeff" + text,
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"zip": zipped(t, text), "gzip": gzipped(t, text),
	}
	for orderName, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		saved[orderName] = encoded
	}
	want := []string{
		"2001:db8::1", "four.example", "one.example", "three.example", "two.example", "xn--bcher-kva.example", "zip",
		"docs.example/d/1", "192.0.2.7:4431/a,b", "files.example/x.exe",
	}
	f, path := newFixture(t), save(t, "hosts", "")
	for name, content := range saved {
		rewrite(t, path, content)
		f.load(path)
		assert.Subset(t, f.entries(), want, name)
		assert.Equal(t, len(want), f.sources()[0].Entries, name)
		assert.Empty(t, f.log.String(), name)
	}
}

func TestALineThatIsNoEntryIsSkippedWithAWarning(t *testing.T) {
	t.Parallel()
	f, path := newFixture(t), save(t, "list.txt", "")
	for _, line := range []string{
		"ftp://docs.example/d/1?key=secret", "docs.example:8080", "docs.example##.banner", "||docs.example/ads",
		"a@docs.example", "Domain", "see docs.example", "192.0.2.0/24", "1.5", "*", "*docs.example", "caf\xe9.example",
		`"31","2026-01-02 03:04:05","http://docs.example/secret`,
	} {
		f.log.Reset()
		rewrite(t, path, "bad.example\r\n\r\n"+line)
		f.load(path)
		assert.Equal(t, []string{"bad.example"}, f.entries(), line)
		assert.Contains(t, f.log.String(), "list="+path+" line=3", line)
		skipped := f.sources()[0].Skipped
		require.Equal(t, 1, skipped.Count, line)
		assert.Equal(t, 3, skipped.First[0].Line, line)
		assert.NotContains(t, f.log.String()+skipped.First[0].Reason, "secret")
	}
}

func TestAFileOfTheWrongKindDoesNotFloodTheLog(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	err := f.loader(save(t, "notes.txt", strings.Repeat("some plain words\n", 1000))).Load(t.Context())
	require.ErrorContains(t, err, "notes.txt: it has no entries (line 1: it has several words")
	assert.Equal(t, 21, strings.Count(f.log.String(), "\n"))
	assert.Contains(t, f.log.String(), "lines=980")
}

func TestUTF16WithoutAMarkIsRefused(t *testing.T) {
	t.Parallel()
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String("bad.example\n")
		require.NoError(t, err)
		assert.ErrorContains(t, newFixture(t).loader(save(t, "list.txt", text)).Load(t.Context()), "save it as UTF-8")
	}
}

func TestTheStatusHasTheSkippedLinesOfTheListInForce(t *testing.T) {
	t.Parallel()
	f, path := newFixture(t), save(t, "list.zip", zipped(t, "bad.example\n"+strings.Repeat("192.0.2.0/24\n", 25)))
	f.load(path)
	f.load(path)
	rewrite(t, path, "<html>")
	require.Error(t, f.loader(path).Load(t.Context()))
	skipped := f.sources()[0].Skipped
	assert.Equal(t, 25, skipped.Count)
	require.Len(t, skipped.First, 20)
	assert.Equal(t, blocklist.SkippedLine{File: "csv.txt", Line: 2, Reason: "it is a range of addresses: list each address by itself"}, skipped.First[0])

	rewrite(t, path, "bad.example")
	f.load(path)
	assert.Zero(t, f.sources()[0].Skipped)
}

func TestAFeedOfMostlyNarrowRulesStillBlocksItsHosts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.load(newFeed(t, "||bad.example^\n||docs.example/a^$all\n@@||docs.example^\n").url)
	assert.Equal(t, []string{"bad.example"}, f.entries())
	assert.Equal(t, 2, f.sources()[0].Skipped.Count)
}

func TestAnUnchangedListThatAnEarlierParserStoredIsReadAgain(t *testing.T) {
	t.Parallel()
	const text = "https://bad.example/login,phishing\n"
	f, path := newFixture(t), save(t, "list.csv", `"https://bad.example/login,phishing"`)
	f.load(path)
	require.Empty(t, f.lists.Check(to(t, "https://bad.example/login")))
	_, err := f.db.Collection("listSources").UpdateByID(t.Context(), f.sources()[0].ID,
		bson.M{"$set": bson.M{"digest": fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}, "$unset": bson.M{"skipped": ""}})
	require.NoError(t, err)

	rewrite(t, path, text)
	f.load(path)
	assert.NotEmpty(t, f.lists.Check(to(t, "https://bad.example/login")))
}
