package blocklist

import (
	"errors"
	"regexp"
	"strings"
)

// filterRule matches a rule in the syntax of ad blockers: one that is anchored or an exception, one
// that changes pages (a.example,b.example##.banner), or a pattern with options (/ads/$script,image).
// Rules have commas and bars of their own, so they must never be read as rows of a table.
var filterRule = regexp.MustCompile(`^(\||@@|\[\$|/[^/]|[^\s/"]*(#@?[$?%]*#|\$@?\$)|[^\s,;":?]*\$~?[\w-]+[=,])`)

// These errors describe filter rules that are well formed but do not block a whole host.
var (
	errExceptionRule = errors.New("it is a filter's exception, which is not applied: put the host on the allow list")
	errNarrowRule    = errors.New("it is a filter rule that does not cover a whole host: only ||host^ is read")
)

func isFilterRule(text string) bool {
	// The cheap first test avoids running the regular expression on most lines.
	return (text[0] == '/' || strings.ContainsAny(text, "|@#$")) && filterRule.MatchString(text)
}

// parseFilterRule returns the host of a rule that blocks every page of it and of its subdomains.
func parseFilterRule(text string) ([]string, error) {
	if strings.HasPrefix(text, "@@") {
		return nil, errExceptionRule
	}
	pattern, options, _ := strings.Cut(wordsBeforeComment(text)[0], "$")
	name, anchored := strings.CutPrefix(pattern, "||")
	name, ended := strings.CutSuffix(strings.TrimSuffix(name, "|"), "^")
	if !anchored || !ended || strings.ContainsAny(name, "/?*^") || strings.HasPrefix(name, ".") || !coversPages(options) {
		return nil, errNarrowRule
	}
	return parseWords(name)
}

// coversPages reports whether a rule with these options applies to every visit to a page.
func coversPages(options string) bool {
	var pages, popups bool
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "", "important":
		case "all", "document", "doc":
			pages = true
		case "popup":
			popups = true
		default:
			return false
		}
	}
	return pages || !popups
}
