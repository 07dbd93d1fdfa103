package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth/sso/ssotest"
	"hopline/internal/link/domain/domaintest"
	"hopline/internal/web/dashboard"
	"hopline/internal/web/mcp"
	"hopline/internal/web/rest"
	"hopline/internal/web/shlink"
	"hopline/internal/web/signon"
	"hopline/internal/web/yourls"
)

// confidential is in everything that the guarded workspace holds, and in no answer to an outsider.
const confidential = "confidential"

// What a caller may have, beside the scopes.
const (
	credentials = "a key or token"
	signedIn    = "a signed-in user"
	admin       = "the installation's admin"
	anEditor    = "a signed-in editor"
)

// rule says who may use one root field or route. The tables are in access_rules_test.go and access_adapters_test.go.
type rule struct {
	// needs lists all that a caller must have. With none, anyone may. "A|B" is met by either.
	needs []string
	// call follows a field's name, or is a route's JSON body. Each <name> in it, and each {name}
	// in a route, stands for a new thing in the guarded workspace: see things.
	call string
	// query is added to a route's path.
	query string
	// ends is what an allowed call may give in place of success.
	ends string
	// missing is the refusal for a thing that does not exist, where that is not NOT_FOUND.
	missing string
	// shared means that whoever knows the thing may use it, also from another workspace.
	shared bool
	// last marks a call that changes its caller.
	last bool
}

type caller struct {
	*client
	name    string
	has     []string
	outside bool
}

func (c caller) meets(need string) bool {
	return slices.ContainsFunc(strings.Split(need, "|"), func(one string) bool { return slices.Contains(c.has, one) })
}

// guarded is a workspace, and everyone who tries its doors.
type guarded struct {
	*server
	owner member
	// colleagues are the other members, by their role.
	colleagues map[string]member
	callers    []caller
	made       int
}

func guard(t *testing.T) *guarded {
	in := migrated(t)
	in.environ = signOnAt(ssotest.Start(t, time.Now))
	s := in.server(append(slices.Clip(accessFlags), "--dns-resolver="+domaintest.NewDNS(t).Addr)...)
	g := &guarded{server: s, owner: s.owner(confidential + "@example.com")}
	other := s.owner("other@example.com")
	scopes := []string{"CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS", "MANAGE", "RECORD_CONVERSIONS"}
	ofOwner := append([]string{credentials, signedIn}, scopes...)
	ofEditor := []string{credentials, signedIn, anEditor, "CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS"}
	g.colleagues = map[string]member{
		"VIEWER": s.join(g.owner.client, "viewer@example.com", "VIEWER"), "EDITOR": s.join(g.owner.client, "editor@example.com", "EDITOR"),
	}

	g.callers = []caller{
		{client: s.as(""), name: "nobody", outside: true},
		{client: other.client, name: "another workspace's owner", has: ofOwner, outside: true},
		{client: other.newKey(scopes...).client, name: "another workspace's key", has: append([]string{credentials}, scopes...), outside: true},
		{client: g.colleagues["VIEWER"].client, name: "a viewer", has: []string{credentials, signedIn, "READ_LINKS", "READ_STATS"}},
		{client: g.colleagues["EDITOR"].client, name: "an editor", has: ofEditor},
		{client: g.owner.client, name: "the owner", has: ofOwner},
	}
	for _, scope := range scopes {
		g.callers = append(g.callers, caller{client: g.owner.newKey(scope).client, name: "a key with " + scope, has: []string{credentials, scope}})
	}
	return g
}

// unique returns a confidential name that has not been used.
func (g *guarded) unique() string {
	g.made++
	return fmt.Sprint(confidential, g.made)
}

var placeholder = regexp.MustCompile(`<\w+>|\{\w+\}`)

// thingsInPaths says which thing a route's {id} or {code} is, where that name does not.
var thingsInPaths = strings.NewReplacer(
	"/trash/{code}", "/trash/{trashedCode}", "/imports/{id}", "/imports/{import}", "/webhooks/{id}", "/webhooks/{webhook}",
	"/deliveries/{id}", "/deliveries/{delivery}", "/api/v1/tags/{tag}", "/api/v1/tags/{name}",
)

// fill replaces the placeholders, and reports whether one named a thing of the workspace.
func (g *guarded) fill(text string) (filled string, named bool) {
	made := map[string]string{}
	filled = placeholder.ReplaceAllStringFunc(text, func(found string) string {
		name := found[1 : len(found)-1]
		if made[name] == "" {
			require.Contains(g.t, things, name)
			made[name] = things[name](g)
		}
		named = named || !slices.Contains(ownerless, name)
		return made[name]
	})
	return filled, named
}

// try makes one call, and returns the code of its refusal, if any, and the whole answer.
func (g *guarded) try(c *client, door string, r rule) (refusal, answer string, named bool) {
	if method, path, isRoute := strings.Cut(door, " "); isRoute {
		if r.query != "" && strings.Contains(path, "?") {
			path += "&" + r.query
		} else if r.query != "" {
			path += "?" + r.query
		}
		text, named := g.fill(thingsInPaths.Replace(path) + " " + r.call)
		path, content, _ := strings.Cut(text, " ")
		var body any
		if content != "" {
			body = []byte(content)
		}
		refusal, answer = c.tryRoute(method, path, body)
		return refusal, answer, named
	}
	root, field, _ := strings.Cut(door, ".")
	call, named := g.fill(r.call)
	if root == "MCP" {
		refusal, answer = c.tryTool(field, call)
		return refusal, answer, named
	}
	if root == "Subscription" {
		refusal, answer = c.trySubscribing("subscription { it: " + field + " " + call + " }")
		return refusal, answer, named
	}
	got := c.graphql(fmt.Sprintf("%s { it: %s %s }", strings.ToLower(root), field, call), nil)
	return fieldRefusal(g.t, got), got.body, named
}

// trySubscribing reads to the end of what a refusal sends. An accepted subscription stays open,
// so it has a cursor that is wrong, which is looked at after every right.
func (c *client) trySubscribing(query string) (refusal, answer string) {
	got := c.rest(http.MethodPost, "/graphql", vars{"query": query}, "Accept", "text/event-stream")
	_, events, _ := strings.Cut(got.body, "data: ")
	got.body, _, _ = strings.Cut(events, "\n")
	if strings.Contains(got.body, "not a cursor") {
		return "", got.body
	}
	return fieldRefusal(c.t, got), got.body
}

func routeRefusal(got page) string {
	if got.status < http.StatusMultipleChoices || got.status == http.StatusFound {
		return ""
	}
	codes := map[int]string{http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusForbidden: "FORBIDDEN", http.StatusNotFound: "NOT_FOUND"}
	if code, known := codes[got.status]; known {
		return code
	}
	return fmt.Sprint(got.status)
}

func fieldRefusal(t *testing.T, got page) string {
	var answer struct {
		Data   struct{ It json.RawMessage }
		Errors []struct{ Extensions struct{ Code string } }
	}
	require.NoError(t, json.Unmarshal([]byte(got.body), &answer), got.body)
	var payload struct {
		outcome
		Results []outcome
	}
	_ = json.Unmarshal(answer.Data.It, &payload) // Only a mutation's field is a payload.
	switch {
	case len(answer.Errors) > 0:
		return answer.Errors[0].Extensions.Code
	case len(payload.UserErrors) > 0:
		return payload.UserErrors[0].Code
	case len(payload.Results) > 0 && len(payload.Results[0].UserErrors) > 0:
		return payload.Results[0].UserErrors[0].Code
	case string(answer.Data.It) == "null":
		return "NOT_FOUND"
	default:
		return ""
	}
}

func (g *guarded) check(door string, r rule) {
	callers := g.callers
	if slices.Contains(r.needs, admin) {
		callers = append(slices.Clone(callers), caller{client: g.client, name: admin, has: r.needs})
	}
	for i, c := range callers {
		// Each has an address of its own, so that none meets a limit on attempts.
		refusal, answer, named := g.try(c.from(fmt.Sprint("192.0.2.", i)), door, r)
		var want []string
		switch {
		case len(r.needs) > 0 && len(c.has) == 0:
			want = []string{"UNAUTHENTICATED"}
		case slices.ContainsFunc(r.needs, func(need string) bool { return !c.meets(need) }):
			want = []string{"FORBIDDEN"}
		case c.outside && named && !r.shared:
			want = []string{cmp.Or(r.missing, "NOT_FOUND")}
		default:
			want = []string{"", r.ends}
		}
		assert.Contains(g.t, want, refusal, "%s as %s: %s", door, c.name, answer)
		if c.outside && !named {
			assert.NotContains(g.t, answer, confidential, "%s as %s", door, c.name)
		}
	}
}

// doors lists every root field, as "Query.link", every route, as "GET /api/v1/links", and every tool, as "MCP.report".
func (c *client) doors() []string {
	type root struct {
		Name   string
		Fields []struct{ Name string }
	}
	schema := ask[map[string]root](c, `{ it: __schema { queryType { ...R } mutationType { ...R } subscriptionType { ...R } } }
		fragment R on __Type { name fields(includeDeprecated: true) { name } }`, nil)
	doors := slices.Concat(rest.Routes(), shlink.Routes(), yourls.Routes(), []string{"GET " + dashboard.Path, "GET " + signon.StartPath, "GET " + signon.CallbackPath})
	for _, tool := range mcp.Tools() {
		doors = append(doors, "MCP."+tool)
	}
	for _, root := range schema {
		for _, field := range root.Fields {
			doors = append(doors, root.Name+"."+field.Name)
		}
	}
	return doors
}

func TestEveryFieldAndRouteAdmitsOnlyWhomItShould(t *testing.T) {
	t.Parallel()
	g, rules := guard(t), maps.Clone(rules)
	maps.Copy(rules, adapterRules)
	require.ElementsMatch(t, g.doors(), slices.Collect(maps.Keys(rules)), "every root field and route needs a rule")

	for _, last := range []bool{false, true} {
		for _, door := range slices.Sorted(maps.Keys(rules)) {
			if rules[door].last == last {
				g.check(door, rules[door])
			}
		}
	}
}

func TestNamingAWorkspaceInTheHeaderDoesNotOpenIt(t *testing.T) {
	t.Parallel()
	g := guard(t)
	things["link"](g)
	for _, c := range g.callers {
		if c.outside {
			got := c.in(g.owner.Workspace).graphql(`{ links { nodes { url } } }`, nil)
			assert.NotContains(t, got.body, confidential, c.name)
			assert.NotEmpty(t, fieldRefusal(t, got), c.name)
		}
	}
}

func TestStatisticsNeedTheirScopeOnEveryPath(t *testing.T) {
	t.Parallel()
	g := guard(t)
	id, key := things["link"](g), g.owner.newKey("CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS")
	for _, field := range []string{"clickCount", "importedClicks", "firstClickedAt", "lastClickedAt", "stats { clicks }"} {
		for _, path := range []string{
			`{ link(id: "` + id + `") { %s } }`,
			`{ links { nodes { %s } } }`,
			`mutation { createLink(input: {url: "https://example.com/"}) { link { %s } } }`,
			`mutation { updateLink(id: "` + id + `", input: {title: "New"}) { link { %s } } }`,
		} {
			query := fmt.Sprintf(path, field)
			assert.Equal(t, "FORBIDDEN", key.refusal(query, nil), query)
		}
	}
	for _, query := range []string{`{ links(orderBy: MOST_CLICKED) { nodes { id } } }`, `{ links(filter: {clicked: true}) { nodes { id } } }`} {
		assert.Equal(t, "FORBIDDEN", key.refusal(query, nil), query)
	}
}
