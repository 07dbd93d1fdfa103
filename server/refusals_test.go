package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
)

func TestAnOversizedDeepOrCostlyRequestIsRefusedWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	mongo := testenv.Proxy(t, in.mongoURL)
	s := in.server(noWorker, "--mongo-url", mongo.URL)
	s.linkCount()
	mongo.Freeze()
	defer mongo.Restore()

	for _, path := range []string{"/graphql", "/api/v1/links"} {
		got := s.as("").rest(http.MethodPost, path, vars{"query": strings.Repeat(" ", 64<<10)})
		assert.Equal(t, http.StatusRequestEntityTooLarge, got.status, path)
		assert.Contains(t, got.body, "64 KB", path)

		// Over a socket, the refusal would race with the upload that it cuts off.
		huge, answer := httptest.NewRequest(http.MethodPost, path, nil), httptest.NewRecorder()
		huge.ContentLength = 16<<20 + 1
		huge.Header.Set("Authorization", "Bearer "+adminAPIKey)
		s.ServeHTTP(answer, huge)
		assert.Equal(t, http.StatusRequestEntityTooLarge, answer.Code, path)
		assert.Contains(t, answer.Body.String(), "16 MB", path)
	}

	var costly strings.Builder
	for i := range 200 {
		fmt.Fprintf(&costly, "a%d: links(first: 100) { nodes { stats { timeline { clicks } } } } ", i)
	}
	for limit, query := range map[string]string{
		"deep":   `{ __type(name: "Link") { ` + strings.Repeat("ofType { ", 20) + "name" + strings.Repeat(" }", 22),
		"tokens": "{ " + strings.Repeat("__typename ", 15_001) + "}",
		"cost":   "{ " + costly.String() + "}",
	} {
		code, message := s.try(query, nil, nil)
		assert.Equal(t, "TOO_COMPLEX", code, limit)
		assert.Contains(t, message, limit)
	}
}

func TestNoErrorLogOrStoreRepeatsASecret(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker, behindProxy, "--log-level=debug")
	const address = "203.0.113.77"
	s.client = s.from(address)
	owner := s.owner("owner@example.com")
	key, invitation := owner.newKey("CREATE_LINKS"), owner.invite("VIEWER")
	key.from(address).mustCreate(vars{"url": "https://example.com/"})
	nobody := s.as("")
	post := func(body string) page { return nobody.rest(http.MethodPost, "/graphql", []byte(body)) }

	var seen strings.Builder
	for i, got := range []page{
		post(`{"query": "mutation", "variables": {"password": "` + goodPassword + `"`),
		post(`{"query": "{ __typename }", "variables": "` + goodPassword + `"}`),
		nobody.graphql(signIn, vars{"input": goodPassword}),
		nobody.graphql(signIn, vars{"input": vars{"email": owner.Email, "password": []string{goodPassword}}}),
		nobody.graphql(signIn, vars{"input": vars{"email": owner.Email, "password": "x", "useCookie": goodPassword}}),
		nobody.graphql(signIn, vars{"input": vars{"email": goodPassword, "password": owner.Email}}),
		nobody.graphql(signIn, vars{"input": vars{"email": owner.Email, "password": goodPassword + "?"}}),
		nobody.graphql(fmt.Sprintf(`mutation { signIn(input: %q) { __typename } }`, goodPassword), nil),
		nobody.graphql(fmt.Sprintf(`mutation { signIn(input: {password %q}) { __typename } }`, goodPassword), nil),
		nobody.graphql(fmt.Sprintf(`mutation { signIn(input: {email: "", password: [%q]}) { __typename } }`, goodPassword), nil),
		nobody.graphql(refresh, vars{"token": owner.Refresh + "x"}),
		nobody.graphql(signUp, vars{"input": vars{"email": owner.Email, "password": goodPassword, "invitation": invitation + "x"}}),
		s.as(key.key+"x").graphql(countLinks, nil),
		s.as(owner.key + "x").shorten(),
		nobody.shorten("Authorization", key.key),
		key.rest(http.MethodPost, "/api/v1/links", []byte(`{"long_url": `+key.key)),
	} {
		assert.Regexp(t, `"(errors|userErrors)":\[\{|"detail":`, got.body, "request %d is refused", i)
		fmt.Fprintln(&seen, got.header, got.body)
	}
	seen.WriteString(s.out.String())

	db := in.db()
	collections, err := db.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	for _, name := range collections {
		cursor, err := db.Collection(name).Find(t.Context(), bson.M{})
		require.NoError(t, err)
		for cursor.Next(t.Context()) {
			seen.Write(cursor.Current)
		}
		require.NoError(t, cursor.Err())
	}
	fmt.Fprintln(&seen, in.redis.Client().Keys(t.Context(), "*").Val())

	require.Contains(t, seen.String(), "$argon2id$", "the stores were read")
	for _, secret := range []string{goodPassword, adminAPIKey, key.key, owner.key, owner.Refresh, invitation, address} {
		assert.NotContains(t, seen.String(), secret)
	}
}

func TestOnlyTheListedOriginsMayCallFromABrowser(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--cors-origins=https://app.example.com/")
	for _, path := range []string{"/graphql", "/api/v1/links"} {
		for origin, allowed := range map[string]string{"https://app.example.com": "https://app.example.com", "https://example.org": ""} {
			got := s.request(http.MethodOptions, path, nil,
				"Origin", origin, "Access-Control-Request-Method", http.MethodPost, "Access-Control-Request-Headers", "authorization")
			assert.Equal(t, allowed, got.header.Get("Access-Control-Allow-Origin"), path)
		}
	}
}
