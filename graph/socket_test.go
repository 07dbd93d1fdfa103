package graph_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASocketCarriesEveryKindOfOperationUntilTheServerStops(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	ws := a.connected(nil)
	ws.subscribe("stopped", watchCodes)
	ws.send(vars{"type": "complete", "id": "stopped"})
	ws.subscribe("1", watchCodes)

	ws.send(operation("2", `mutation { createLink(input: {url: "https://example.com/", alias: "one"}) { link { code } } }`))
	assert.JSONEq(t, `{"type": "next", "id": "2", "payload": {"data": {"createLink": {"link": {"code": "one"}}}}}`, ws.next())
	assert.JSONEq(t, `{"type": "complete", "id": "2"}`, ws.next())
	a.count(clickOn("one"))
	assert.JSONEq(t, `{"type": "next", "id": "1", "payload": {"data": {"clicks": {"node": {"code": "one"}}}}}`, ws.next())

	for query, code := range map[string]string{
		`subscription { clicks(linkId: "none") { cursor } }`:               "BAD_REQUEST",
		`subscription { clicks(tag: ["hunter2"]) { cursor } }`:             "GRAPHQL_VALIDATION_FAILED",
		`subscription { clicks {` + strings.Repeat(" cursor", 101) + `} }`: "TOO_COMPLEX",
	} {
		ws.send(operation("2", query))
		got := ws.next()
		assert.Regexp(t, `^\{"type":"error","id":"2","payload":\[.*"code":"`+code, got)
		assert.NotContains(t, got, "hunter2")
	}
	ws.send(operation("2", `mutation { signIn(input: {email: "owner@example.com", password: "x", useCookie: true}) { __typename } }`))
	assert.Contains(t, ws.next(), "cannot be used over a WebSocket")
	assert.Contains(t, ws.next(), "complete")

	a.hub.Close()
	ws.closesWith(websocket.StatusTryAgainLater)
}

func TestASocketThatBreaksTheProtocolIsClosedWithItsCode(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	address := a.listen(a.handler)
	begin := func(payload any) vars { return vars{"type": "connection_init", "payload": payload} }
	for _, c := range []struct {
		message vars
		code    websocket.StatusCode
	}{
		{operation("1", watchCodes), 4401},
		{begin(nil), 4403},
		{begin("text"), 4400},
		{begin(vars{"authorization": "Bearer wrong"}), 4403},
		{begin(vars{"X-API-Key": key, "Hopline-Workspace": "another"}), 4403},
	} {
		ws := a.dial(address, nil)
		ws.send(c.message)
		ws.closesWith(c.code)
	}
	for _, c := range []struct {
		message vars
		code    websocket.StatusCode
	}{
		{begin(nil), 4429},
		{operation("1", watchCodes), 4409},
		{operation("", watchCodes), 4400},
		{vars{"type": "subscribe", "id": "2"}, 4400},
		{vars{"type": 7}, 4400},
		{operation("2", strings.Repeat(" ", 64<<10)), websocket.StatusMessageTooBig},
	} {
		ws := a.dial(address, nil)
		ws.initialise(vars{"headers": vars{"x-api-key": key}})
		ws.subscribe("1", watchCodes)
		ws.send(c.message)
		ws.closesWith(c.code)
	}

	conn, _, err := websocket.Dial(t.Context(), address, &websocket.DialOptions{Subprotocols: []string{"graphql-ws"}}) //nolint:bodyclose // The library closes it.
	require.NoError(t, err)
	webSocket{t, conn}.closesWith(4406)
}

func TestAHandshakeIsAnsweredPastTheListenersWriteTimeout(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	address := a.listen(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Unix(1, 0))
		a.handler.ServeHTTP(w, r)
	}))
	a.dial(address, http.Header{"X-Api-Key": {key}}).initialise(nil)
}

func TestOnlyPagesOfAllowedOriginsGetASocket(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	address := a.listen(a.handler)
	for _, origin := range []string{baseURL, partnerOrigin, address} {
		a.dial(address, http.Header{"Origin": {origin}, "X-Api-Key": {key}}).initialise(nil)
	}
	for _, origin := range []string{"https://other.example", baseURL + ".other.example", "null"} {
		r := httptest.NewRequest(http.MethodGet, "/graphql", http.NoBody)
		r.Header.Set("Upgrade", "websocket")
		r.Header.Set("Origin", origin)
		a.send(r).fails(t, "FORBIDDEN", "HOPLINE_CORS_ORIGINS")
	}
}
