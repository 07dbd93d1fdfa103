package sheet

import (
	"bytes"
	"regexp"
)

const (
	saveAsTable = " Save it as CSV, xlsx or JSON."
	makeTable   = ", which is not read. Make a CSV file of it, with the columns code and url."
)

// unsupportedSignatures maps the first bytes of binary formats that people upload by mistake to a description.
var unsupportedSignatures = map[string]string{
	"\xd0\xcf\x11\xe0":    "an xls workbook, or has a password. Save it as CSV, or as xlsx without a password.",
	"\x1f\x8b":            "compressed with gzip. Unpack it first.",
	"\x28\xb5\x2f\xfd":    "compressed with zstd. Unpack it first.",
	"\xfd7zXZ":            "compressed with xz. Unpack it first.",
	"BZh91AY":             "compressed with bzip2. Unpack it first.",
	"7z\xbc\xaf":          "a 7z archive. Unpack it first.",
	"Rar!\x1a":            "a RAR archive. Unpack it first.",
	"SQLite format 3\x00": "an SQLite database. Export its table of links as CSV.",
	"PGDMP":               "a PostgreSQL dump. Export the table of links as CSV.",
	"%PDF":                "a PDF document." + saveAsTable,
	`{\rtf`:               "rich text (RTF). Save it as plain text.",
}

// unsupportedTexts are text formats that would otherwise be misread as a table or a list of URLs.
var unsupportedTexts = []struct {
	start   *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^(?i)<(\?xml|!doctype|html|table)`), "HTML or XML." + saveAsTable},
	{regexp.MustCompile("^((```|//|/\\*|#).*\\s+)+(\\[\\s*)?\\{\\s*\""), "JSON with a comment or a Markdown fence before it. Leave only the JSON."},
	{
		afterComments(`(?i)(INSERT INTO|(CREATE|DROP) (TABLE|DATABASE)|SET [\w@]+( =|=| utf8)|PRAGMA |START TRANSACTION;|(BEGIN( TRANSACTION)?|USE \S+);\s*\n)`),
		"SQL, which is not read. Export the table of links as CSV or JSON. For YOURLS that is the table yourls_url: in phpMyAdmin, choose Export and then CSV.",
	},
	{afterComments(`/[^\s,;]* +(https?:/)?/\S*( +\d{3}!?)?[ \t]*(\r|\n|$)`), "a _redirects file of Netlify or Cloudflare Pages, or a map of nginx" + makeTable},
	{afterComments(`\[\[redirects\]\]`), "Netlify's TOML" + makeTable},
	{afterComments(`(Redirect(Match|Permanent)?( \w+)? [/^"]|Rewrite(Engine|Rule) |<IfModule)`), "Apache's configuration" + makeTable},
	{afterComments(`(rewrite [/^]|(server|location|map) [^\n]*\{)`), "nginx's configuration" + makeTable},
	{afterComments(`(---\s+)?(\w+:\s+- \w+: |- \w+: .*\s+\w+: |[\w-]+: https?://\S+\s+[\w-]+: )`), "YAML" + makeTable},
}

func afterComments(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^((--|#|/\*).*\s+)*` + pattern)
}

// checkSignature refuses a known binary format, with an error that names it.
func checkSignature(head []byte) error {
	for signature, message := range unsupportedSignatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return badFile("The file is %s", message)
		}
	}
	return nil
}

// checkText refuses text that is not a table, with an error that names its format if that is recognised.
func checkText(head []byte) error {
	if head = bytes.TrimSpace(head); len(head) == 0 {
		return noRows()
	}
	if bytes.IndexByte(head, 0) >= 0 && bytes.ContainsAny(head, "\x01\x02\x03\x04") {
		return badFile("The file is not text.%s", saveAsTable)
	}
	for _, format := range unsupportedTexts {
		if format.start.Match(head) {
			return badFile("The file is %s", format.message)
		}
	}
	return nil
}

// CheckStart refuses a file whose first bytes show a format that [Open] would refuse.
func CheckStart(head []byte) error {
	head = bytes.TrimPrefix(head[:min(len(head), headSize)], []byte(byteOrderMark))
	if err := checkSignature(head); err != nil || bytes.IndexByte(head, 0) >= 0 {
		return err // A zero byte may be part of UTF-16 or of a workbook.
	}
	return checkText(head)
}
