package preview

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

	"hopline/internal/egress"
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
	// A page that broke off may have given its title already.
	if title := titleIn(decode(page, contentType)); title != "" {
		return title, nil
	}
	return "", cmp.Or(err, errors.New("the page has no title"))
}

// decode returns the page in UTF-8.
func decode(page []byte, contentType string) io.Reader {
	encoding, name, certain := charset.DetermineEncoding(page, contentType)
	// The guess looks at the first kilobyte only, and takes plain ASCII there for windows-1252.
	// Up to the last tag, no character is cut in two by the cap.
	if !certain && name == "windows-1252" && utf8.Valid(page[:bytes.LastIndexByte(page, '>')+1]) {
		return bytes.NewReader(page)
	}
	return encoding.NewDecoder().Reader(bytes.NewReader(page))
}

// titleIn returns the text of the page's title element, or else its Open Graph title.
func titleIn(page io.Reader) string {
	var openGraph string
	drawings := 0 // A title inside an SVG is a tooltip.
	for tokens := html.NewTokenizer(page); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.StartTagToken && token.Data == "svg":
			drawings++
		case token.Type == html.EndTagToken && token.Data == "svg":
			drawings = max(drawings-1, 0)
		case token.Type == html.StartTagToken && token.Data == "title" && drawings == 0:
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
