package blocklist

import (
	"regexp"
	"slices"
	"strings"
)

// columnNames are the headings of a column of entries, best first. A URL comes before a host,
// because it blocks less.
var columnNames = []string{
	"url", "urls", "uri", "phishurl", "phishingurl", "maliciousurl", "malwareurl", "blockedurl",
	"domain", "domains", "domainname", "hostname", "host", "hosts", "fqdn", "iocvalue", "indicator",
}

var (
	// ambiguousHeading identifies the column of entries only if no other heading matches it, as "Reporter site" would.
	ambiguousHeading = regexp.MustCompile(`(url|domain|host|site|link|address)e?s?$|^(ioc|value)$`)
	// addressHeading marks a row as a header. Its column is not chosen, since it may only list the hosts' IP addresses.
	addressHeading = regexp.MustCompile(`^(dst|src)?ip(address)?$`)
	punctuation    = strings.NewReplacer(" ", "", "_", "", "-", "", "#", "")
)

// parseHeader returns these in place of an index if no heading, or more than one, names the column of entries.
const (
	noColumn       = -1
	severalColumns = -2
)

// parseHeader reports whether the cells are headings, and returns the index of the column of entries.
func parseHeader(cells []string) (column int, ok bool) {
	if slices.ContainsFunc(cells, looksLikeEntry) {
		return noColumn, false
	}
	names := make([]string, len(cells))
	for i, cell := range cells {
		// A cell of four or more words is a sentence and not a heading.
		if strings.Count(cell, " ") < 3 {
			names[i] = punctuation.Replace(strings.ToLower(cell))
		}
	}
	for _, name := range columnNames {
		if column := slices.Index(names, name); column >= 0 {
			return column, true
		}
	}
	column = noColumn
	for i, name := range names {
		switch {
		case addressHeading.MatchString(name):
			ok = true
		case !ambiguousHeading.MatchString(name):
		case column == noColumn:
			column, ok = i, true
		default:
			column = severalColumns
		}
	}
	return column, ok
}
