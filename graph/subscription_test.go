package graph_test

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/graph"
	"hopline/internal/click"
	"hopline/internal/link"
)

const watchCodes = `subscription { clicks { node { code } } }`

func clickOn(code string) click.Click { return click.Click{Link: link.Key("", code)} }

// listen serves on loopback. Its own timeouts are shorter than any stream here.
func (a *api) listen(handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.WriteTimeout = time.Millisecond
	server.Start()
	a.t.Cleanup(server.Close)
	return server.URL
}

type eventStream struct {
	t     *testing.T
	lines *bufio.Scanner
}

func (a *api) events(query string) eventStream { return a.eventsAt(a.listen(a.handler), query) }

func (a *api) eventsAt(address, query string) eventStream {
	a.t.Helper()
	r, err := http.NewRequestWithContext(a.t.Context(), http.MethodGet, address+"?query="+url.QueryEscape(query), http.NoBody)
	require.NoError(a.t, err)
	r.Header.Set("X-API-Key", a.token)
	r.Header.Set("Accept", "text/event-stream")
	response, err := http.DefaultClient.Do(r)
	require.NoError(a.t, err)
	a.t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(a.t, "text/event-stream; charset=utf-8", response.Header.Get("Content-Type"))
	return eventStream{a.t, bufio.NewScanner(response.Body)}
}

// next returns an event's data, which is empty for the last.
func (s eventStream) next() string {
	s.t.Helper()
	for s.lines.Scan() {
		if data, found := strings.CutPrefix(s.lines.Text(), "data:"); found {
			return strings.TrimSpace(data)
		}
	}
	require.FailNow(s.t, "the stream was cut", s.lines.Err())
	return ""
}

func (s eventStream) endsWith(code string) {
	s.t.Helper()
	assert.Contains(s.t, s.next(), `"code":"`+code+`"`)
	assert.Empty(s.t, s.next())
}

func TestClicksStreamOverSSEAndResumeFromACursor(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("one", `externalId: "order-17"`)
	two := a.create("two", `tags: ["mail"]`)
	all := a.events(`subscription { clicks { cursor node { externalId } } }`)
	ofLink := a.events(`subscription { clicks(linkId: ` + two + `) { node { code } } }`)
	ofTag := a.events(`subscription { clicks(tag: "mail") { node { code } } }`)
	a.count(clickOn("one"), clickOn("two"))

	var first struct {
		Data struct {
			Clicks struct {
				Cursor string
				Node   struct{ ExternalID string }
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(all.next()), &first))
	assert.Equal(t, "order-17", first.Data.Clicks.Node.ExternalID)
	resumed := a.events(`subscription { clicks(after: "` + first.Data.Clicks.Cursor + `") { node { code } } }`)
	for _, stream := range []eventStream{ofLink, ofTag, resumed} {
		assert.JSONEq(t, `{"data": {"clicks": {"node": {"code": "two"}}}}`, stream.next())
	}

	a.change(`deleteLink(id: ` + two + `) { deletedId }`)
	ofLink.endsWith("BAD_REQUEST")
	a.hub.Close()
	resumed.endsWith("UNAVAILABLE")
}

func TestASubscriptionReadsItsTagAsALinkDoes(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("one", "")
	a.create("two", `tags: ["caf\u00e9"]`)
	ofTag := a.events(`subscription { clicks(tag: " cafe\u0301 ") { node { code } } }`)
	a.count(clickOn("one"), clickOn("two"))
	assert.JSONEq(t, `{"data": {"clicks": {"node": {"code": "two"}}}}`, ofTag.next())
}

func TestAStreamHasTheRefusalsOfAnyRequest(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.as("").events(watchCodes).endsWith("UNAUTHENTICATED")
	a.events(`subscription { nothing }`).endsWith("GRAPHQL_VALIDATION_FAILED")
	a.events(`subscription { a: clicks { cursor } b: clicks { cursor } }`).endsWith("GRAPHQL_VALIDATION_FAILED")
	a.events(`subscription { clicks {` + strings.Repeat(" cursor", 101) + `} }`).endsWith("TOO_COMPLEX")

	query := a.events(`{ viewer { admin } }`)
	assert.JSONEq(t, `{"data": {"viewer": {"admin": true}}}`, query.next())
	assert.Empty(t, query.next())

	a.ask(watchCodes, nil).fails(t, "BAD_REQUEST", "text/event-stream")
	assert.Empty(t, a.ask(`{ viewer { admin } }`, nil, "Accept", "application/json, text/event-stream").Errors)
}

func TestStreamsEndWithTheirCredential(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	var made struct {
		CreateAPIKey struct {
			Secret string
			APIKey struct{ ID string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(a.data(`mutation { createApiKey(input: {name: "Board", scopes: [READ_STATS]}) { secret apiKey { id } } }`, nil)), &made))
	for _, c := range []struct {
		caller *api
		lose   func()
	}{
		{a.as(made.CreateAPIKey.Secret), func() {
			a.change(`revokeApiKey(id: "` + made.CreateAPIKey.APIKey.ID + `") { deletedId }`)
			a.clock.Advance(time.Minute)
		}},
		{a.signUp("owner@example.com", ""), func() { a.clock.Advance(time.Hour) }},
	} {
		stream, ws := c.caller.events(watchCodes), c.caller.connected(nil)
		ws.subscribe("1", watchCodes)
		c.lose()
		stream.endsWith("UNAUTHENTICATED")
		ws.closesWith(4403)
	}
}

func TestAClientThatReadsNothingIsDropped(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("one", "")
	a.options.WriteTimeout = 2 * time.Second
	handler, err := graph.New(a.options)
	require.NoError(t, err)
	ended := make(chan struct{}, 2)
	address := a.listen(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		ended <- struct{}{}
	}))

	// These are 60 MB for each reader, which is more than the kernel holds.
	heavy := `subscription { clicks { ` + numbered(strings.Repeat("x", 240)+"%d: cursor", 240) + `} }`
	a.eventsAt(address, heavy)
	ws := a.dial(address, nil)
	ws.initialise(vars{"X-API-Key": key})
	ws.subscribe("1", heavy)
	a.count(slices.Repeat([]click.Click{clickOn("one")}, 1000)...)
	<-ended
	<-ended
}

// webSocket is a client of graphql-transport-ws.
type webSocket struct {
	t    *testing.T
	conn *websocket.Conn
}

func (a *api) dial(address string, header http.Header) webSocket {
	a.t.Helper()
	conn, _, err := websocket.Dial(a.t.Context(), address, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: header}) //nolint:bodyclose // The library closes it.
	require.NoError(a.t, err)
	a.t.Cleanup(func() { _ = conn.CloseNow() })
	return webSocket{a.t, conn}
}

func (a *api) connected(header http.Header) webSocket {
	a.t.Helper()
	ws := a.dial(a.listen(a.handler), header)
	ws.initialise(vars{"Authorization": "Bearer " + a.token})
	return ws
}

func (ws webSocket) send(message vars) {
	ws.t.Helper()
	text, err := json.Marshal(message)
	require.NoError(ws.t, err)
	require.NoError(ws.t, ws.conn.Write(context.Background(), websocket.MessageText, text))
}

func (ws webSocket) next() string {
	ws.t.Helper()
	_, text, err := ws.conn.Read(ws.t.Context())
	require.NoError(ws.t, err)
	return string(text)
}

func (ws webSocket) initialise(payload vars) {
	ws.t.Helper()
	ws.send(vars{"type": "connection_init", "payload": payload})
	require.JSONEq(ws.t, `{"type": "connection_ack"}`, ws.next())
}

func operation(id, query string) vars {
	return vars{"type": "subscribe", "id": id, "payload": vars{"query": query}}
}

// subscribe returns once the subscription has begun.
func (ws webSocket) subscribe(id, query string) {
	ws.t.Helper()
	ws.send(operation(id, query))
	ws.send(vars{"type": "ping"})
	require.JSONEq(ws.t, `{"type": "pong"}`, ws.next())
}

func (ws webSocket) closesWith(code websocket.StatusCode) {
	ws.t.Helper()
	_, text, err := ws.conn.Read(ws.t.Context())
	assert.Equal(ws.t, code, websocket.CloseStatus(err), "%s %v", text, err)
}
