package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"hopline/internal/dev/harness"
)

// call is one request to an API: a GraphQL operation, or else a body for a path.
type call struct {
	key, workspace string
	// from is the caller's address. It is empty for this machine's.
	from      string
	query     string
	variables object
	path      string
	body      []byte
	// out takes the data of a GraphQL answer. Without it the answer is read, and not kept.
	out any
}

// encoded returns the call with its operation as the body, so that a flood encodes it once.
func (c call) encoded() call {
	if c.body == nil {
		c.body, _ = json.Marshal(object{"query": c.query, "variables": c.variables}) // It holds only JSON's types.
	}
	return c
}

// reply is what came of one request.
type reply struct {
	// took is the time until the answer began.
	took time.Duration
	// refusal is the answer's first error message. It is empty if the request was served.
	refusal string
}

// timedOut reports whether the refusal is a timeout, which a slow machine can explain.
func (r reply) timedOut() bool { return strings.Contains(r.refusal, "in time") }

var errorMessage = regexp.MustCompile(`"(?:message|detail)":"((?:[^"\\]|\\.)*)"`)

func (d *drill) send(on *process, c call) reply {
	ctx, cancel := context.WithTimeout(d.ctx, timeout)
	defer cancel()
	address := "http://" + on.address + cmp.Or(c.path, "/graphql")
	header := http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {c.key}, "Hopline-Workspace": {c.workspace}, "X-Forwarded-For": {c.from}}
	body, began := c.encoded().body, time.Now()
	response, err := harness.Send(ctx, http.MethodPost, address, header, body)
	got := reply{took: time.Since(began)}
	if err == nil {
		defer response.Body.Close()
		got.refusal, err = readAnswer(response.Body, c.out)
	}
	if err != nil {
		got.refusal = "no answer: " + err.Error()
	}
	return got
}

func readAnswer(body io.Reader, out any) (refusal string, err error) {
	start, err := io.ReadAll(io.LimitReader(body, 4<<10))
	if found := errorMessage.FindSubmatch(start); found != nil {
		refusal = string(found[1])
	}
	if err == nil && out != nil {
		err = json.NewDecoder(io.MultiReader(bytes.NewReader(start), body)).Decode(&struct{ Data any }{out})
	}
	_, rest := io.Copy(io.Discard, body)
	return refusal, cmp.Or(err, rest)
}

// must sends a call that has to be served.
func (d *drill) must(on *process, c call) {
	got := d.send(on, c)
	d.require(got.refusal == "", "%.60s%s: %s", c.query, c.path, got.refusal)
}

// retry repeats a call that runs out of time, as the manual advises for bulk changes.
func (d *drill) retry(on *process, c call) {
	d.await("a bulk call is served", func() bool {
		got := d.send(on, c)
		d.require(got.refusal == "" || got.timedOut(), "%.60s: %s", c.query, got.refusal)
		return !got.timedOut()
	})
}

var limitOnPage = regexp.MustCompile(`[^>]*limit[^<]*`)

// browse asks for a path as a visitor from an address, with a password unless that is empty.
func (d *drill) browse(on *process, from, path, password string) reply {
	ctx, cancel := context.WithTimeout(d.ctx, timeout)
	defer cancel()
	method, form := http.MethodGet, ""
	if password != "" {
		method, form = http.MethodPost, url.Values{"password": {password}}.Encode()
	}
	header := http.Header{"User-Agent": {browser}, "X-Forwarded-For": {from}, "Content-Type": {"application/x-www-form-urlencoded"}}
	began := time.Now()
	response, err := harness.Send(ctx, method, "http://"+on.address+path, header, []byte(form))
	if err != nil {
		return reply{refusal: "no answer: " + err.Error()}
	}
	defer response.Body.Close()
	got := reply{took: time.Since(began)}
	if response.StatusCode >= http.StatusBadRequest {
		page, _ := io.ReadAll(response.Body)
		got.refusal = fmt.Sprintf("%d %s", response.StatusCode, limitOnPage.Find(page))
	}
	_, _ = io.Copy(io.Discard, response.Body)
	return got
}

// download returns the size of a file that has to be served.
func (d *drill) download(on *process, key, path string) (size int64) {
	ctx, cancel := context.WithTimeout(d.ctx, timeout)
	defer cancel()
	response, err := harness.Send(ctx, http.MethodGet, "http://"+on.address+path, http.Header{"X-Api-Key": {key}}, nil)
	if !d.ok(err) {
		return 0
	}
	defer response.Body.Close()
	size, err = io.Copy(io.Discard, response.Body)
	d.ok(err)
	return size
}
