package title

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/platform/egress"
)

// maxPageBytes is how much of a page is read. Some put hundreds of kilobytes of script before the title.
const maxPageBytes = 1 << 20

func fetchTitle(ctx context.Context, client *egress.Client, url string) (string, error) {
	response, err := client.Get(ctx, url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the page answered %d", response.StatusCode)
	}
	contentType := response.Header.Get("Content-Type")
	if contentType != "" && !strings.Contains(strings.ToLower(contentType), "html") {
		return "", errors.New("the page is not HTML")
	}
	page, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	decoder := unicode.BOMOverride(declaredEncoding(page, contentType).NewDecoder())
	// A page that broke off may have given its title already.
	switch title := titleIn(transform.NewReader(bytes.NewReader(page), decoder)); {
	case title == "":
		return "", cmp.Or(err, errors.New("the page has no title"))
	case strings.ContainsRune(title, utf8.RuneError):
		return "", errors.New("the page's title is not in the charset that it declares, or in UTF-8 if it declares none")
	default:
		return title, nil
	}
}

// declaredEncoding returns the charset in the Content-Type header or a meta element, or else UTF-8.
func declaredEncoding(page []byte, contentType string) encoding.Encoding {
	if declared, _ := charset.Lookup(charsetOf(contentType)); declared != nil {
		return declared
	}
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Data != "meta" {
			continue
		}
		label := attribute(token, "charset")
		if strings.EqualFold(attribute(token, "http-equiv"), "content-type") {
			label = cmp.Or(label, charsetOf(attribute(token, "content")))
		}
		// An element that could be read as ASCII is not in UTF-16, whatever it says.
		if declared, name := charset.Lookup(label); declared != nil && !strings.HasPrefix(name, "utf-16") {
			return declared
		}
	}
	return unicode.UTF8
}

func charsetOf(contentType string) string {
	_, label, _ := strings.Cut(strings.ToLower(contentType), "charset=")
	label, _, _ = strings.Cut(label, ";")
	return strings.Trim(label, `"' `)
}

// titleIn returns the text of the page's title element, or else its Open Graph title.
func titleIn(page io.Reader) string {
	var openGraph string
	svgDepth := 0 // A title inside an SVG is a tooltip.
	for tokens := html.NewTokenizer(page); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.StartTagToken && token.Data == "svg":
			svgDepth++
		case token.Type == html.EndTagToken && token.Data == "svg":
			svgDepth = max(svgDepth-1, 0)
		case token.Type == html.StartTagToken && token.Data == "title" && svgDepth == 0:
			if tokens.Next() != html.TextToken {
				continue
			}
			// A title that is never closed would take in the rest of the page.
			if title := strings.TrimSpace(string(tokens.Text())); title != "" && tokens.Next() == html.EndTagToken {
				return title
			}
		case token.Data == "meta" && attribute(token, "property") == "og:title":
			openGraph = cmp.Or(openGraph, strings.TrimSpace(attribute(token, "content")))
		}
	}
	return openGraph
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
