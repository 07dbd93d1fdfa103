package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// Client keeps enough connections open for the load, and uses no proxy. It follows no redirect,
// since a link's destination must never be requested.
var Client = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Send makes one request with [Client]. The caller closes the response's body.
func Send(ctx context.Context, method, url string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	return Client.Do(request)
}

// APIError is the first error of a GraphQL answer.
type APIError struct {
	Message    string
	Extensions struct{ Code string }
}

func (e *APIError) Error() string { return e.Extensions.Code + ": " + e.Message }

// Call runs a GraphQL operation on the server at address, decodes its data into out, and returns
// how long the answer took.
func Call(ctx context.Context, address, key, query string, variables map[string]any, out any) (time.Duration, error) {
	body, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	if err != nil {
		return 0, err
	}
	header := http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	started := time.Now()
	response, err := Send(ctx, http.MethodPost, "http://"+address+"/graphql", header, body)
	if err != nil {
		return time.Since(started), err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	took := time.Since(started)
	if err != nil {
		return took, err
	}
	answer := struct {
		Data   any
		Errors []*APIError
	}{Data: out}
	if err := json.Unmarshal(text, &answer); err != nil {
		return took, err
	}
	if len(answer.Errors) > 0 {
		return took, fmt.Errorf("%.60s: %w", query, answer.Errors[0])
	}
	return took, nil
}

// Metric returns the value of a process's metric that has no labels of Hopline's.
func Metric(ctx context.Context, ops, name string) (float64, error) {
	response, err := Send(ctx, http.MethodGet, "http://"+ops+"/metrics", http.Header{}, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	found := regexp.MustCompile(`(?m)^` + name + `(?:\{.*\})? (.+)$`).FindSubmatch(metrics)
	if found == nil {
		return 0, cmp.Or(err, fmt.Errorf("%s has no metric %s", ops, name))
	}
	return strconv.ParseFloat(string(found[1]), 64)
}
