package cdn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Request is the template of what makes a CDN drop its copy of one short URL. In URL, Headers and
// Body, {url} stands for the short URL, {host} for its host and {path} for its path.
type Request struct {
	URL string
	// Method is POST when empty.
	Method string
	// Headers are lines such as "Authorization: Bearer token".
	Headers []string
	// Body is sent as JSON, unless a header names another type.
	Body string
}

// Check says what is wrong with the template. It quotes none of it, since it may hold a key.
func (r Request) Check() error {
	one, err := r.build(context.Background(), "https://one.example/code")
	if err != nil {
		return err
	}
	other, err := r.build(context.Background(), "https://other.example/code")
	if err != nil {
		return err
	}
	// Any workspace can add a domain, and a request to the link's host would send the CDN's key to its owner.
	if one.URL.Host != other.URL.Host && (len(r.Headers) > 0 || r.Body != "" || one.URL.RawQuery != "" || one.URL.User != nil) {
		return errors.New("a purge request that goes to the link's own host can have no headers, body, query or password")
	}
	return nil
}

func (r Request) build(ctx context.Context, shortURL string) (*http.Request, error) {
	short, err := url.Parse(shortURL)
	if err != nil {
		return nil, fmt.Errorf("read a short URL: %w", err)
	}
	// A short URL is percent-encoded, so it is safe as it stands in a path, a header or JSON.
	plain := strings.NewReplacer("{url}", shortURL, "{host}", short.Host, "{path}", short.EscapedPath())
	address, query, hasQuery := strings.Cut(r.URL, "?")
	address = plain.Replace(address)
	if hasQuery {
		address += "?" + strings.NewReplacer(
			"{url}", url.QueryEscape(shortURL), "{host}", url.QueryEscape(short.Host), "{path}", url.QueryEscape(short.EscapedPath()),
		).Replace(query)
	}

	method := strings.ToUpper(cmp.Or(r.Method, http.MethodPost))
	if !httpguts.ValidHeaderFieldName(method) {
		return nil, errors.New("the purge method is not one word, such as POST or PURGE")
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(plain.Replace(r.Body)))
	if err != nil || request.URL.Host == "" || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return nil, errors.New("the purge URL is not an http or https address")
	}
	if r.Body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for i, line := range r.Headers {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), plain.Replace(strings.TrimSpace(value))
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("purge header %d is not of the form Name: value", i+1)
		}
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}
