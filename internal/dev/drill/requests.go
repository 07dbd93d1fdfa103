package main

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"time"

	"hopline/internal/dev/harness"
	"hopline/internal/platform/mongodb"
)

type object = map[string]any

const (
	// destinationHost is never requested.
	destinationHost = "drill.example.com"
	browser         = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36"
	newsletter      = "https://news.example.com/"
)

// answer is the payload of a mutation, under the alias "answer".
type answer struct {
	Link       struct{ ID, Code string }
	UserErrors []struct{ Code, Message string }
}

// write repeats a mutation, on any server, until it is acknowledged.
func (d *drill) write(mutation string, variables object) (a answer, ok bool) {
	for d.ctx.Err() == nil {
		var out struct{ Answer answer }
		server, start := d.anyServer(), time.Now()
		err := d.call(server, mutation, variables, &out)
		if err == nil {
			return out.Answer, true
		}
		if d.ctx.Err() == nil {
			d.history.failed(failure{server.name, start, time.Now(), err})
		}
		d.ok(mongodb.Pause(d.ctx, writeEvery))
	}
	return answer{}, false
}

// create adds a destination of its own to input. It returns nil if the run has ended.
func (d *drill) create(input object) *entry {
	const mutation = `mutation($input: CreateLinkInput!, $key: String) {
		answer: createLink(input: $input, idempotencyKey: $key) { link { id code } userErrors { code message } } }`
	key, sent := rand.Text(), time.Now()
	url := "https://" + destinationHost + "/" + key
	input["url"], input["tags"] = url, []string{d.tag}
	a, ok := d.write(mutation, object{"input": input, "key": key})
	d.require(len(a.UserErrors) == 0, "a create was refused: %v", a.UserErrors)
	if !ok || len(a.UserErrors) > 0 {
		return nil
	}
	e := &entry{id: a.Link.ID, code: a.Link.Code, versions: []version{{url, sent, time.Now()}}}
	d.history.created(e)
	return e
}

func (d *drill) edit(e *entry, url string) {
	const mutation = `mutation($id: ID!, $url: String) { answer: updateLink(id: $id, input: {url: $url}) { userErrors { code message } } }`
	acknowledge := d.history.beginEdit(e, url)
	if a, ok := d.write(mutation, object{"id": e.id, "url": url}); ok {
		d.require(len(a.UserErrors) == 0, "an edit of %s was refused: %v", e.code, a.UserErrors)
		acknowledge()
	}
}

func (d *drill) remove(e *entry) {
	const mutation = `mutation($id: ID!) { answer: deleteLink(id: $id) { userErrors { code message } } }`
	acknowledge := d.history.beginEdit(e, "")
	// A repeat may find the link gone. The audit checks that it is.
	if _, ok := d.write(mutation, object{"id": e.id}); ok {
		acknowledge()
	}
}

// visit requests a link without following its redirect, and records the answer in the history.
func (d *drill) visit(on *process, e *entry) visit { return d.visitFrom(on, e, newsletter) }

func (d *drill) visitFrom(on *process, e *entry, referer string) visit {
	if d.ctx.Err() != nil {
		return visit{}
	}
	seen := visit{link: e, server: on.name, start: time.Now()}
	status, header := d.get(on, "/"+e.code, referer)
	seen.end, seen.status, seen.location = time.Now(), status, header.Get("Location")
	if status == http.StatusFound {
		on.served.Add(1)
	}
	if d.ctx.Err() == nil {
		d.history.visited(seen)
	}
	return seen
}

// decided reports whether the server said where the link leads, or that it is gone.
func (v visit) decided() bool { return v.status == http.StatusFound || v.status == http.StatusGone }

// get asks as one of the test visitors. The status is 0 if no answer came.
func (d *drill) get(on *process, path, referer string) (int, http.Header) {
	return fetch(d.ctx, on.address, path, http.Header{"User-Agent": {browser}, "Referer": {referer}, "X-Forwarded-For": {anyVisitor()}})
}

func fetch(ctx context.Context, address, path string, header http.Header) (int, http.Header) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := harness.Send(ctx, http.MethodGet, "http://"+address+path, header, nil)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // The status stands, whatever becomes of the body.
	return response.StatusCode, response.Header
}
