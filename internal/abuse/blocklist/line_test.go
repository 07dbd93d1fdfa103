package blocklist

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listCase is a list, its entries with spaces between, and how each report of a skipped line begins.
type listCase struct {
	list, entries string
	skipped       []string
}

func (c listCase) check(t *testing.T) {
	t.Helper()
	var entries []string
	p := parser{logger: slog.New(slog.DiscardHandler), emit: func(entry string) error {
		entries = append(entries, entry)
		return nil
	}}
	require.NoError(t, p.parse(io.NewSectionReader(strings.NewReader(c.list), 0, int64(len(c.list)))), c.list)
	assert.ElementsMatch(t, strings.Fields(c.entries), entries, c.list)
	if assert.Len(t, p.skipped.First, len(c.skipped), c.list) {
		for i, line := range p.skipped.First {
			assert.Contains(t, fmt.Sprintf("%d: %s", line.Line, line.Reason), c.skipped[i], c.list)
		}
	}
}

func TestATableReadsAlikeHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for _, delimiter := range []string{",", ";", "\t", "|", ", "} {
		for _, quote := range []string{"", `"`} {
			row := func(cells ...string) string {
				return quote + strings.Join(cells, quote+delimiter+quote) + quote + "\r\n"
			}
			rows := row("1", "https://bad.example/login", "phishing", "https://feed.example/1") +
				row("2", "worse.example", "", "https://feed.example/2") +
				row("3", "", "gone", "https://feed.example/3") + row("", "", "", "") +
				row("5", "192.0.2.1", "a scanner", "https://feed.example/5")
			for _, header := range []string{
				"\n", row("id", "URL", "threat", "link"), "# " + row("id", "indicator", "threat", "link"), row("No.", "Bad site", "Kind", "More"),
			} {
				listCase{header + rows, "bad.example/login worse.example 192.0.2.1", []string{"4: it has no host or URL in column 2"}}.check(t)
			}
		}
	}
}

func TestTheColumnOfEntriesIsFound(t *testing.T) {
	t.Parallel()
	const phishTank = `7,,http://tank.example/phish_detail.php?phish_id=7,2026-01-02T03:04:05+00:00,yes,,yes,Other
8,"https://bad.example/a,b",http://tank.example/phish_detail.php?phish_id=8,2026-01-02T03:04:05+00:00,yes,,yes,"Bank, Inc."
9,ftp://bad.example/,http://tank.example/phish_detail.php?phish_id=9,2026-01-02T03:04:05+00:00,yes,,yes,shop.example
`
	for _, c := range []listCase{
		{
			"phish_id,url,phish_detail_url,submission_time,verified,verification_time,online,target\n" + phishTank,
			"bad.example/a,b",
			[]string{"2: it has no host", "4: it is not a URL"},
		},
		{phishTank, "bad.example/a,b", []string{"1: it has no host", "3: it is not a URL"}},
		{"url,type\nhttps://bad.example/login,phishing\nhttps://bad.example/a;b,malware", "bad.example/login bad.example/a;b", nil},
		{"brand,domain,url\nshop.example,pages.example,https://pages.example/x", "pages.example/x", nil},
		{"Brand,Fake site\nshop.example,sh0p.example", "sh0p.example", nil},
		{"Reporter site,Link\nhttps://good.example/,https://bad.example/\nurl,type\nworse.example,a", "worse.example", []string{"2: its header has several"}},
		{"#domain,#severity\nbad.example,suspend", "bad.example", nil},
		{"Domain\nbad.example", "bad.example", nil},
		{"note;url\n;bad.example\n; a comment; no, really; it is", "bad.example", nil},
		{"note\turl\n\tbad.example", "bad.example", nil},
		{"url,type\none.example,a\nurl,type\ntwo.example,b\nid,host,type\n1,three.example,c", "one.example two.example three.example", nil},
		{"id,ioc_value,type\n1,one.example,domain\n2,,domain\n3,two.example,domain", "one.example two.example", []string{"3: it has no host"}},
		{"id,url\n1,one.example\ntwo.example\nthree.example,a,b\n2,four.example", "one.example two.example three.example four.example", nil},
		{"# By host, domain, or address\nbad.example,a,b", "bad.example", nil},
		{"2026-01-02 03:04,1.5,https://bad.example/a,192.0.2.1", "bad.example/a", nil},
		{"1,2026-01-02,bad.example", "bad.example", nil},
		{"bad.example,192.0.2.1\n192.0.2.2,scanner", "bad.example 192.0.2.2", nil},
		{"192.0.2.1\tscanner\n0.0.0.0\tbad.example\t# one, two\n255.255.255.255\tbroadcasthost", "192.0.2.1 bad.example", nil},
		{"one.example # May, June\n'two.example',\n,three.example", "one.example two.example three.example", nil},
		{"#ip\thost\n0.0.0.0\t\tone.example two.example#May, June", "one.example two.example", nil},
		{"Nr\tDomena\n1\tbad.example", "bad.example", []string{"1: none of its cells"}},
		{"shop.example,https://bad.example/a\none.example,two.example", "", []string{"1: it has a host next to", "2: it has a host next to"}},
		{"domain,note\none.example,\"imitates\nshop.example\n\"\ntwo.example,\nx y", "one.example two.example", []string{"6: it has several"}},
		{"one.example,\"open\ntwo.example,b\nthree.example,\"c\"", "two.example three.example", []string{"1: it is not valid CSV"}},
		{"one.example,\"open\ntwo.example,b\nthree.example,\"open", "two.example", []string{"1: it is not valid CSV", "3: it is not valid CSV"}},
	} {
		c.check(t)
	}
}

func TestAURLWithADelimiterIsBlockedInEachWayThatItCanBeRead(t *testing.T) {
	t.Parallel()
	for list, entries := range map[string]string{
		"https://bad.example/login,phishing":                   "bad.example/login bad.example/login,phishing",
		"https://bad.example/login, a fake bank":               "bad.example/login",
		"https://bad.example,phishing":                         "bad.example/",
		"https://bad.example/@1,2,3z # a map":                  "bad.example/@1 bad.example/@1,2,3z",
		"bad.example/?ids=1,2":                                 "bad.example/?ids=1 bad.example/?ids=1,2",
		"https://bad.example/a,":                               "bad.example/a bad.example/a,",
		"https://bad.example/a;b,c":                            "bad.example/a bad.example/a;b bad.example/a;b,c",
		`https://bad.example/a,"b`:                             "bad.example/a bad.example/a,%22b",
		"http://a.example/,\"\nb.example\nhttp://c.example/\"": "a.example/ a.example/,%22 b.example c.example/%22",
		`"https://bad.example/a,b"`:                            "bad.example/a,b",
		`"https://bad.example/a,b",phishing`:                   "bad.example/a,b",
		"1,one.example\nhttps://bad.example/a,b":               "one.example bad.example/a bad.example/a,b",
		"id,url,type\n1,https://bad.example/a,b,phish":         "bad.example/a bad.example/a,b",
		"# url,date\nhttps://bad.example/a,b":                  "bad.example/a bad.example/a,b",
	} {
		listCase{list: list, entries: entries}.check(t)
	}
}

func TestOnlyAFilterRuleForAWholeHostBlocksIt(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"^", "^|", "^ # why", "^$all", "^$important", "^$doc", "^$document,popup"} {
		listCase{list: "[Adblock Plus 2.0]\n! Title: a, b\n||Bad.example" + end, entries: "bad.example"}.check(t)
	}
	for _, rule := range []string{
		"@@||a.example^", "@@||a.example^$document", "||a.example^$third-party", "||a.example^$popup", "||a.example^$badfilter",
		"||a.example^$all,domain=b.example|c.example", "||a.example^$denyallow=b.example", "||a.example/ads^", "||a.example^*/ads",
		"||a.example", "||*.a.example^", "||ads*.a.example^", "|https://a.example/|", "a.example##.ad", "a.example,b.example##.ad",
		"a.example,b.example#@#.ad", "a.example,b.example#?#p:has(a, b)", "a.example,b.example#$#p { top: 0; }", "a.example,b.example$$script",
		"/ads/$domain=a.example|b.example|c.example", "-ad-$script,domain=a.example|b.example", "/(a|b.example|c)/",
	} {
		listCase{list: rule, skipped: []string{"1: it is a filter"}}.check(t)
	}
	listCase{"[Adblock Plus 2.0]\n.ad.\nbad.example", "bad.example", []string{"2: it is a filter"}}.check(t)
}

func TestBytesThatAreNotUTF8CostOnlyTheEntryThatHasThem(t *testing.T) {
	t.Parallel()
	notUTF8 := []string{"2: it is not UTF-8"}
	for _, c := range []listCase{
		{"bad.example # caf\xe9\nhttps://bad.example/caf\xe9", "bad.example", notUTF8},
		{"\ufeffbad.example,caf\xe9\ncaf\xe9.example,a", "bad.example", notUTF8},
		{"\n\ufeffone.example\ufefftwo.example", "", []string{"2: it is two lines"}},
		{"\xff\xfe\n\x00a\x00.\x00b\x00/\x00\x00\xd8x\x00", "", notUTF8},
	} {
		c.check(t)
	}
}
