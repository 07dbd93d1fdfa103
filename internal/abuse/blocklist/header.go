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
	// vagueHeading names the entries only if no other heading is like it, since "Reporter site" is one too.
	vagueHeading = regexp.MustCompile(`(url|domain|host|site|link|address)e?s?$|^(ioc|value)$`)
	// addressHeading shows that a row is a header, but its column may only say where the hosts are.
	addressHeading = regexp.MustCompile(`^(dst|src)?ip(address)?$`)
	punctuation    = strings.NewReplacer(" ", "", "_", "", "-", "", "#", "")
)

// These stand for the column of entries where a header names none, or several.
const (
	noColumn       = -1
	severalColumns = -2
)

// parseHeader reports whether the cells are headings, and which names the entries.
func parseHeader(cells []string) (column int, ok bool) {
	if slices.ContainsFunc(cells, looksLikeEntry) {
		return noColumn, false
	}
	names := make([]string, len(cells))
	for i, cell := range cells {
		// A sentence is no heading.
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
		case !vagueHeading.MatchString(name):
		case column == noColumn:
			column, ok = i, true
		default:
			column = severalColumns
		}
	}
	return column, ok
}
