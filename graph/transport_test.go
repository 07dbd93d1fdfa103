package graph_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/text/encoding/unicode"
)

const (
	countLinks = `{"query": "{ links { totalCount } }"}`
	noLinks    = `{"links": {"totalCount": 0}}`
)

func TestTransport(t *testing.T) {
	t.Parallel()
	shared := newAPI(t)
	withHeaders := func(body string, pairs ...string) *http.Request {
		r := post(body)
		r.Header.Del("Authorization")
		for i := 0; i < len(pairs); i += 2 {
			r.Header.Set(pairs[i], pairs[i+1])
		}
		return r
	}
	get := func(values url.Values) *http.Request {
		r := httptest.NewRequest(http.MethodGet, "/graphql?"+values.Encode(), nil)
		r.Header.Set("X-API-Key", key)
		return r
	}

	t.Run("a key comes in either header", func(t *testing.T) {
		for _, headers := range [][]string{
			{"Authorization", "Bearer " + key},
			{"Authorization", "bearer  " + key},
			{"X-API-Key", key},
			{"X-API-Key", key, "Authorization", "Basic cHJveHk6cHJveHk="},
		} {
			assert.JSONEq(t, noLinks, string(shared.in(t).send(withHeaders(countLinks, headers...)).Data), headers)
		}
	})

	t.Run("a wrong key is refused before anything runs", func(t *testing.T) {
		for _, authorization := range []string{"Bearer wrong", "Bearer", key} {
			got := shared.in(t).send(withHeaders(`{"query": "{ __typename }"}`, "Authorization", authorization))
			got.fails(t, "UNAUTHENTICATED", "key")
			assert.Equal(t, http.StatusUnauthorized, got.Code)
			assert.NotContains(t, got.Body.String(), key)
		}
	})

	t.Run("with no key the schema can be read, and no link", func(t *testing.T) {
		assert.Empty(t, shared.in(t).send(withHeaders(`{"query": "{ __schema { queryType { name } } }"}`)).Errors)
		for _, query := range []string{
			`{ links { totalCount } }`, `{ link(code: \"a\") { id } }`, `{ link(id: \"a\") { id } }`,
			`{ stats { clicks } }`, `{ stats(tag: \"a\") { clicks } }`,
			`mutation { createLink(input: {url: \"example.com\"}) { reused } }`,
			`mutation { createLinks(inputs: []) { results { reused } } }`,
			`mutation { updateLink(id: \"a\", input: {}) { reused } }`,
			`mutation { deleteLink(id: \"a\") { deletedId } }`,
		} {
			shared.in(t).send(withHeaders(`{"query": "`+query+`"}`)).fails(t, "UNAUTHENTICATED", "Bearer")
		}
	})

	t.Run("GET serves queries and no mutation", func(t *testing.T) {
		a := shared.in(t)
		got := a.send(get(url.Values{"query": {`mutation { createLink(input: {url: "example.com"}) { reused } }`}}))
		got.fails(t, "BAD_REQUEST", "POST")
		assert.Equal(t, http.StatusMethodNotAllowed, got.Code)

		got = a.send(get(url.Values{
			"query":     {`query A { __typename } query B($n: Int!) { links(first: $n) { totalCount } }`},
			"variables": {`{"n": 1}`}, "operationName": {"B"},
		}))
		assert.JSONEq(t, noLinks, string(got.Data))
		assert.Equal(t, "private, no-store", got.Header().Get("Cache-Control"))
	})

	t.Run("a malformed body is explained and never echoed", func(t *testing.T) {
		for body, cause := range map[string]string{
			`{"password": hunter2}`:                      "see byte 14",
			`{"query": "hunter2`:                         "one whole JSON object",
			`["hunter2"]`:                                "one whole JSON object",
			`{"query": "{ __typename }"} hunter2`:        "one whole JSON object",
			`{"query": "{ a }", "variables": "hunter2"}`: "`variables`",
			"{\"query\": \"hunter2 \xe9\"}":              "not UTF-8",
			`{"password": "hunter2"}`:                    "no query",
			`null`:                                       "no query",
		} {
			got := shared.in(t).send(post(body))
			got.fails(t, "BAD_REQUEST", cause)
			assert.Equal(t, http.StatusBadRequest, got.Code)
			assert.NotContains(t, got.Body.String()+shared.log.String(), "hunter2")
		}
		shared.in(t).send(withHeaders(countLinks, "Content-Type", "text/plain")).fails(t, "BAD_REQUEST", "application/json")
	})

	t.Run("a body reads the same however its file was saved", func(t *testing.T) {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(countLinks)
		require.NoError(t, err)
		for _, body := range []string{"\ufeff" + countLinks + "\r\n", utf16} {
			assert.JSONEq(t, noLinks, string(shared.in(t).send(post(body)).Data))
		}
	})

	t.Run("the body limit is higher with a key", func(t *testing.T) {
		a := shared.in(t)
		padded := func(size int) string { return countLinks + strings.Repeat(" ", size-len(countLinks)) }
		a.send(withHeaders(padded(64<<10))).fails(t, "UNAUTHENTICATED", "")
		a.send(withHeaders(padded(64<<10+1))).fails(t, "BAD_REQUEST", "64 KB")
		assert.Empty(t, a.send(post(padded(16<<20))).Errors)
		got := a.send(post(padded(16<<20 + 1)))
		got.fails(t, "BAD_REQUEST", "16 MB")
		assert.Equal(t, http.StatusRequestEntityTooLarge, got.Code)
	})

	t.Run("an operation that cannot run has a code and no data", func(t *testing.T) {
		a := shared.in(t)
		a.ask(`{ links {`, nil).fails(t, "GRAPHQL_PARSE_FAILED", "")
		a.ask(`{ links { ... @defer { totalCount } } }`, nil).fails(t, "GRAPHQL_VALIDATION_FAILED", "@defer")
		got := a.send(withHeaders(`{"query": "{ nonsense }"}`, "Accept", "application/graphql-response+json"))
		got.fails(t, "GRAPHQL_VALIDATION_FAILED", "nonsense")
		assert.Equal(t, http.StatusBadRequest, got.Code)
		assert.Contains(t, got.Header().Get("Content-Type"), "application/graphql-response+json")
		assert.Empty(t, got.Data)
	})

	t.Run("a client of plain JSON gets 200 for an operation that cannot run", func(t *testing.T) {
		for _, accept := range []string{"", "*/*", "application/json", "application/graphql-response+json;q=0.5, application/json"} {
			for _, query := range []string{`{`, `{ nonsense }`, `query($id: ID!) { link(id: $id) { id } }`} {
				got := shared.in(t).ask(query, nil, "Accept", accept)
				assert.Equal(t, http.StatusOK, got.Code)
				assert.Contains(t, got.Header().Get("Content-Type"), "application/json")
				assert.NotEmpty(t, got.Errors)
				assert.Empty(t, got.Data)
			}
		}
	})

	t.Run("an invalid operation is explained and its values are never echoed", func(t *testing.T) {
		a := shared.in(t)
		const secret = "77007700"
		for _, c := range []struct{ query, cause string }{
			{`mutation { signIn(input: {password "77007700"}) }`, "Expected :"},
			{`mutation { signIn(input: {password: "a"}) { "77007700" } }`, "Expected Name"},
			{`hl_77007700`, "Unexpected Name"},
			{`"77007700" 1`, "Unexpected"},
			{`fragment a "77007700"`, `Expected "on"`},
			{`{ link(id: "\u77007700x\u7`, "bad escape or number"},
			{`{ link(id: 077007700) }`, "bad escape or number"},
			{`mutation { signIn(input: "77007700") { __typename } }`, `type "SignInInput!"`},
			{`mutation { signIn(input: [{password: "77007700"}]) { __typename } }`, "SignInInput"},
			{`mutation { signIn(input: {email: "a", password: 77007700}) { __typename } }`, "String cannot"},
			{`mutation { signIn(input: {email: "a", password: p77007700}) { __typename } }`, "String cannot"},
			{`mutation { signIn(input: {email: "a", password: {is: "77007700"}}) { __typename } }`, `type "String"`},
			{`mutation { signIn(input: {email: "a", password: "b", useCookie: """a\n77007700"""}) { __typename } }`, "Boolean cannot"},
			{`mutation { createInvitation(role: "77007700") { url } }`, `Enum "Role!"`},
			{`mutation { createInvitation(role: p77007700) { url } }`, `"Role!" enum`},
			{`{ links(first: "77007700") { totalCount } }`, "Int cannot"},
			{`{ link(id: ["77007700"]) { id } }`, "ID cannot"},
			{`query($in: SignInInput = "77007700") { __typename }`, "SignInInput"},
			{`mutation($text: Role!) { createInvitation(role: $text) { url } }`, "not a valid Role"},
			{`mutation($text: SignInInput!) { signIn(input: $text) { __typename } }`, "SignInInput"},
			{`query($text: DateTime) { stats(from: $text) { clicks } }`, "RFC 3339"},
			{`query($number: Int!) { links(first: $number) { totalCount } }`, "not a valid Int"},
		} {
			got := a.ask(c.query, vars{"text": "p\n" + secret, "number": 77007700.5})
			require.NotEmpty(t, got.Errors, c.query)
			assert.Contains(t, got.Body.String(), strings.ReplaceAll(c.cause, `"`, `\"`), c.query)
			assert.NotContains(t, got.Body.String()+a.log.String(), secret, c.query)
		}
		got := a.send(post(`{"query": "{ __typename }", "operationName": "77007700"}`))
		got.fails(t, "GRAPHQL_VALIDATION_FAILED", "operationName")
		assert.NotContains(t, got.Body.String(), secret)
	})

	t.Run("a persisted query is sent once, and then by its hash", func(t *testing.T) {
		a := shared.in(t)
		hashOf := func(query string) string {
			return fmt.Sprintf(`{"persistedQuery": {"version": 1, "sha256Hash": "%x"}}`, sha256.Sum256([]byte(query)))
		}
		offer := func(query, extensions string) answer {
			return a.send(post(fmt.Sprintf(`{"query": %q, "extensions": %s}`, query, extensions)))
		}
		recall := func(query string) answer { return a.send(get(url.Values{"extensions": {hashOf(query)}})) }

		const query = "query Persisted { links { totalCount } }"
		offer("{ __typename }", hashOf(query)).fails(t, "BAD_REQUEST", "sha256Hash")
		offer("", `{"persistedQuery": 1}`).fails(t, "BAD_REQUEST", "version")
		recall(query).fails(t, "PERSISTED_QUERY_NOT_FOUND", "PersistedQueryNotFound")
		assert.JSONEq(t, noLinks, string(offer(query, hashOf(query)).Data))
		assert.JSONEq(t, noLinks, string(recall(query).Data))

		const mutation = `mutation { deleteLink(id: "a") { deletedId } }`
		assert.Empty(t, offer(mutation, hashOf(mutation)).Errors)
		recall(mutation).fails(t, "BAD_REQUEST", "POST")

		long, deep := query+strings.Repeat(" ", 8<<10), strings.Repeat("{ a ", 20)+strings.Repeat("}", 20)
		assert.JSONEq(t, noLinks, string(offer(long, hashOf(long)).Data))
		offer(deep, hashOf(deep)).fails(t, "TOO_COMPLEX", "deep")
		recall(long).fails(t, "PERSISTED_QUERY_NOT_FOUND", "")
		recall(deep).fails(t, "PERSISTED_QUERY_NOT_FOUND", "")
	})
}

func TestAnInternalErrorIsMaskedAndLoggedOnce(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.fill(1)
	_, err := a.db.Collection("links").UpdateMany(t.Context(), bson.M{}, bson.M{"$set": bson.M{"createdAt": "corrupt"}})
	require.NoError(t, err)

	got := a.ask(`{ a: links { nodes { id } } b: links { nodes { id } } }`, nil)

	got.fails(t, "INTERNAL", "log")
	assert.NotContains(t, got.Body.String(), "createdAt")
	assert.Equal(t, 1, strings.Count(a.log.String(), "level=ERROR"), a.log.String())
	assert.Contains(t, a.log.String(), "createdAt")
	id := got.Errors[0].Extensions.RequestID
	require.NotEmpty(t, id)
	assert.Equal(t, id, got.Header().Get("X-Request-Id"))
	assert.Contains(t, a.log.String(), id)
}
