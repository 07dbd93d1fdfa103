package reputation_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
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
		for markName, mark := range map[string]unicode.BOMPolicy{"-marked": unicode.UseBOM, "-unmarked": unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
			require.NoError(t, err)
			saved[orderName+markName] = encoded
		}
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
		assert.NotContains(t, f.log.String(), "secret")
	}
}

func TestAFileOfTheWrongKindDoesNotFloodTheLog(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	err := f.loader(save(t, "notes.txt", strings.Repeat("some plain words\n", 1000))).Load(t.Context())
	require.ErrorContains(t, err, "notes.txt: it has no entries")
	assert.Equal(t, 21, strings.Count(f.log.String(), "\n"))
	assert.Contains(t, f.log.String(), "lines=980")
}
