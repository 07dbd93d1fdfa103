package reputation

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
	// vagueHeading shows that a row is a header, but not that this column has the entries.
	vagueHeading = regexp.MustCompile(`(url|domain|host|site|link|address)e?s?$|^(dst|src)?ip$|^(ioc|value)$`)
	punctuation  = strings.NewReplacer(" ", "", "_", "", "-", "", "#", "")
)

// parseHeader reports whether the cells are headings, and which names the entries, or else -1.
func parseHeader(cells []string) (column int, ok bool) {
	if slices.ContainsFunc(cells, looksLikeEntry) {
		return -1, false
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
	return -1, slices.ContainsFunc(names, vagueHeading.MatchString)
}
