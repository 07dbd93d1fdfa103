package formats

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"hopline/internal/integration/sheet"
)

// template matches a Go template action, which Tailscale's golink expands on each visit.
var template = regexp.MustCompile(`\{\{-? *(\.|(if|with|range) |\w+ [.(])[^}]*\}\}`)

// isHost reports whether text ends in a real top-level domain, which tells shop.example.com from Brochure.pdf.
func isHost(text string) bool {
	dot := strings.LastIndexByte(text, '.')
	if dot <= 0 || len(text) > sheet.MaxHostSize || strings.ContainsAny(text, " @") {
		return false
	}
	_, listed := publicsuffix.PublicSuffix(strings.ToLower(text[dot+1:]))
	return listed
}

func (r *row) readURL(cell string) (err error) {
	if r.layout.Format != Hopline && strings.Contains(cell, "{{") && template.MatchString(cell) {
		return fmt.Errorf("has the template %.60s, which Hopline does not fill in. Write a plain URL", template.FindString(cell))
	}
	r.URL, err = r.address(cell)
	return err
}

func (r *row) readFallbackURL(cell string) (err error) {
	if !isNull(cell) {
		r.FallbackURL, err = r.address(cell)
	}
	return err
}

// address returns the URL in a cell, or the target of its hyperlink if the cell is a label. Editing a cell's
// text leaves its old hyperlink in place, so it fails if the text and the hyperlink are different URLs.
func (r *row) address(cell string) (string, error) {
	switch hyperlink := r.source.Links[r.column]; {
	case strings.ContainsRune(cell, utf8.RuneError):
		return "", errors.New("has lost characters, from being saved in the wrong encoding. Write it again")
	case hyperlink == "":
		return cell, nil
	case r.showsURL(cell) && comparableURL(cell) != comparableURL(hyperlink):
		return "", fmt.Errorf("has a hyperlink to another address, %.200q. Remove the hyperlink, or make the two agree", hyperlink)
	case strings.Contains(cell, "://"):
		return cell, nil
	case r.showsURL(cell):
		return hyperlink, nil
	default:
		r.Cells[r.column] = hyperlink
		return hyperlink, nil
	}
}

// showsURL reports whether a cell's text is a URL and not a label. In a HYPERLINK formula, a bare host is a label.
func (r *row) showsURL(cell string) bool {
	if isHost(cell) && !strings.Contains(cell, "/") {
		return !r.source.Computed[r.column]
	}
	return strings.Contains(cell, "://") || sheet.StartsAsURL(strings.ToLower(cell))
}

var noLastSlash = strings.NewReplacer("/#", "#", "/?", "?")

// comparableURL drops the parts of a URL that people and spreadsheets add or omit: the scheme, "www." and a final slash.
func comparableURL(address string) string {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme && !strings.ContainsAny(address[:len(address)-len(rest)], "?=") {
		address = rest
	}
	host, path, _ := strings.Cut(noLastSlash.Replace(unescape(address)), "/")
	return strings.TrimPrefix(strings.ToLower(host), "www.") + "/" + strings.TrimSuffix(path, "/")
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
