package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"hopline/internal/harness"
)

const (
	floodLength = 8 * time.Second
	// limitAnswer is how long a refusal may take.
	limitAnswer = time.Second
	// greedyAddress is where a flood without a key comes from.
	greedyAddress = "198.51.100.7"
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

// busy reports whether a slow machine can explain the refusal.
func (r reply) busy() bool { return strings.Contains(r.refusal, "in time") }

var errorMessage = regexp.MustCompile(`"(?:message|detail)":"((?:[^"\\]|\\.)*)"`)

func (d *drill) send(on *process, c call) reply {
	ctx, cancel := context.WithTimeout(d.ctx, patience)
	defer cancel()
	address := "http://" + on.address + cmp.Or(c.path, "/graphql")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(c.encoded().body))
	if err != nil {
		return reply{refusal: err.Error()}
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {c.key}, "Hopline-Workspace": {c.workspace}}
	request.Header.Set("X-Forwarded-For", c.from)
	began := time.Now()
	response, err := harness.Client.Do(request)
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

// tally is what came of a flood.
type tally struct {
	served int
	// refused counts each message.
	refused        map[string]int
	slowestRefusal time.Duration
}

// flood has each of so many clients repeat a request, with no pause, for a length of time.
// With a length of zero, each makes it once.
func (d *drill) flood(clients int, length time.Duration, request func(client int) reply) tally {
	t, end := tally{refused: map[string]int{}}, time.Now().Add(length)
	var mu sync.Mutex
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for more := true; more && d.ctx.Err() == nil; more = time.Now().Before(end) {
				got := request(client)
				mu.Lock()
				if got.refusal == "" {
					t.served++
				} else {
					t.refused[got.refusal]++
					t.slowestRefusal = max(t.slowestRefusal, got.took)
				}
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return t
}

// requireLimit checks that some of a flood was refused, in time, and always with words that name a limit.
func (d *drill) requireLimit(t tally, words ...string) {
	names, refusals := regexp.MustCompile(strings.Join(words, "|")), 0
	for message, n := range t.refused {
		refusals += n
		d.require(names.MatchString(message) || !d.timed && reply{refusal: message}.busy(), "%d refusals do not name the limit: %s", n, message)
	}
	d.require(refusals > 0, "nothing was refused")
	d.require(!d.timed || t.slowestRefusal < limitAnswer, "a refusal took %s", t.slowestRefusal)
	d.note("%d served, %d refused within %d ms", t.served, refusals, t.slowestRefusal.Milliseconds())
}
