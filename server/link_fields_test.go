package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

const plainURL = "https://example.com/plain"

// fieldSample is a value of one of a link's settings that a plain link does not have.
type fieldSample struct {
	// value is JSON in GraphQL's spelling.
	value string
	// selection reads the value back, if the field's name alone does not. shown is what that gives, if not value.
	selection, shown string
	// rest is the value in REST, if it is spelled otherwise there.
	rest string
}

// fieldSamples needs an entry for each of [link.Fields].
var fieldSamples = map[string]fieldSample{
	"url":                {value: `"https://example.com/other"`},
	"title":              {value: `"Spring"`},
	"tags":               {value: `["a","b"]`},
	"externalId":         {value: `"order-7"`},
	"metadata":           {value: `{"list":4}`},
	"redirectType":       {value: `"PERMANENT_REDIRECT"`, rest: `308`},
	"startsAt":           {value: `"2100-01-02T03:04:05Z"`},
	"expiresAt":          {value: `"2101-01-02T03:04:05Z"`},
	"maxClicks":          {value: `3`},
	"disabled":           {value: `true`},
	"fallbackUrl":        {value: `"https://example.com/fallback"`},
	"fallbackWhenBroken": {value: `true`},
	"rules":              {value: `[{"countries":["GB"],"url":"https://example.com/gb"}]`, selection: `rules { countries url }`},
	"variants": {
		value:     `[{"id":"a","url":"https://example.com/a","weight":1},{"id":"b","url":"https://example.com/b","weight":2}]`,
		selection: `variants { id url weight }`,
	},
	"deepLinks":        {value: `{"ios":"app://open"}`, selection: `deepLinks { ios }`},
	"utm":              {value: `{"source":"mail"}`, selection: `utm { source }`},
	"forwardQuery":     {value: `true`},
	"forwardPath":      {value: `true`},
	"trackConversions": {value: `true`},
	"card":             {value: `{"title":"Sale"}`, selection: `card { title }`},
	"password":         {value: `"` + goodPassword + `"`, selection: `hasPassword`, shown: `true`},
}

// A new field must go into a link's webhook payload, or else be listed here and in docs/webhooks.md.
var notInWebhooks = []string{
	"redirectType", "disabled", "fallbackUrl", "fallbackWhenBroken", "rules", "variants", "deepLinks", "utm", "forwardQuery", "card", "password",
	"trackConversions", "forwardPath",
}

func TestEveryFieldOfALinkTakesEveryPath(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s, elsewhere := in.server(privateEgress), migrated(t).server()
	endpoint := s.partner("LINK_UPDATED")
	db := in.db()
	links := linktest.New(t, db, blocklist.New(db, testenv.Logger(t), time.Now), time.Now, store.Options{BaseURL: s.base})
	require.Len(t, fieldSamples, len(link.Fields), "each field needs a sample")

	for _, field := range link.Fields {
		name, sample := field.Name, fieldSamples[field.Name]
		value, code := json.RawMessage(sample.value), "edited-"+name
		plain := s.mustCreate(vars{"url": plainURL, "alias": code})
		unset := s.fieldOf(code, name)
		require.NotEqual(t, sample.want(), unset, "the sample of %s must not be its default", name)

		// GraphQL's edit, and the history.
		s.mustUpdate(plain.ID, vars{name: value})
		assert.JSONEq(t, sample.want(), s.fieldOf(code, name), "%s after an edit", name)
		versions := ask[struct {
			Nodes []struct {
				Fields []string
				Link   struct{ Value json.RawMessage }
			}
		}](s.client, `query($id: ID!) { it: linkHistory(linkId: $id) { nodes { fields link { `+selectValue(name)+` } } } }`, vars{"id": plain.ID}).Nodes
		require.Len(t, versions, 2, "an edit of %s makes a version", name)
		assert.Equal(t, []string{name}, versions[0].Fields)
		assert.JSONEq(t, unset, string(versions[1].Link.Value), "%s in the first version", name)

		// Restoring, in both directions. The history holds no password, so that is given again.
		require.Empty(t, s.attempt(fmt.Sprintf(`restoreLink(id: %q, revision: 1, liftRestrictions: true)`, plain.ID)))
		assert.JSONEq(t, unset, s.fieldOf(code, name), "%s after restoring the first version", name)
		password := "null"
		if name == "password" {
			password = sample.value
		}
		require.Empty(t, s.attempt(fmt.Sprintf(`restoreLink(id: %q, revision: 2, password: %s)`, plain.ID, password)))
		assert.JSONEq(t, sample.want(), s.fieldOf(code, name), "%s after restoring the second version", name)

		// What a redirect reads, and the cache holds. The cache's own tests take that through Redis.
		id := link.ParseID(plain.ID)
		targets, err := links.Targets(t.Context(), []link.ID{id})
		require.NoError(t, err)
		unedited := link.Link{ID: id, Workspace: targets[id].Workspace, Revision: 4, Settings: link.Settings{URL: plainURL}}
		assert.Equal(t, field.OwnerOnly, assert.ObjectsAreEqual(unedited.Target(), targets[id]), "%s must reach a visit unless it is OwnerOnly", name)

		// REST's edit and answer.
		restName, restValue := restNameOf(name), json.RawMessage(sample.inREST())
		s.mustCreate(vars{"url": plainURL, "alias": "patched-" + name})
		patched := s.rest(http.MethodPatch, "/api/v1/links/patched-"+name, vars{restName: restValue})
		require.Equal(t, http.StatusOK, patched.status, patched.body)
		assert.JSONEq(t, sample.want(), s.fieldOf("patched-"+name, name), "%s after a PATCH", name)
		if name == "password" {
			assert.JSONEq(t, `true`, memberOf(t, patched.body, "has_password"))
		} else {
			assert.JSONEq(t, sample.inREST(), memberOf(t, patched.body, restName), "%s in REST's answer", name)
		}

		// Both APIs' create. No link starts disabled.
		if name != "disabled" {
			input, body := vars{"url": plainURL, "alias": "created-" + name}, vars{"long_url": plainURL, "alias": "posted-" + name}
			input[name], body[restName] = value, restValue
			s.mustCreate(input)
			assert.JSONEq(t, sample.want(), s.fieldOf("created-"+name, name), "%s after a create", name)
			posted := s.rest(http.MethodPost, "/api/v1/links", body)
			require.Equal(t, http.StatusCreated, posted.status, posted.body)
			assert.JSONEq(t, sample.want(), s.fieldOf("posted-"+name, name), "%s after a POST", name)
		}
	}

	// An export of each kind, imported into another installation. CSV may leave a field out, if it says so.
	byCode := valuesBy(s.exportedRows("links?format=csv"), "code", "notExported")
	for format, to := range map[string]*server{"jsonl": elsewhere, "csv": migrated(t).server()} {
		to.mustRun("import", saved(t, "links."+format, s.mustRun("export", "links", "--format", format)))
		for name, sample := range fieldSamples {
			if code := "edited-" + name; format == "jsonl" || byCode[code] != name && name != "password" {
				assert.JSONEq(t, sample.want(), to.fieldOf(code, name), "%s after moving as %s", name, format)
			}
		}
	}

	for name, sample := range fieldSamples {
		var payload struct {
			Data struct {
				ChangedFields []string
				Link          json.RawMessage
			}
		}
		testenv.Eventually(t, "the webhook hears of the edit of "+name, func() bool {
			return slices.ContainsFunc(endpoint.received(), func(e event) bool {
				return e.Data.Link.Code == "patched-"+name && json.Unmarshal(e.body, &payload) == nil
			})
		})
		assert.Equal(t, []string{name}, payload.Data.ChangedFields)
		if !slices.Contains(notInWebhooks, name) {
			assert.JSONEq(t, sample.value, memberOf(t, string(payload.Data.Link), name), "%s in a webhook", name)
		}
	}
}

func (s fieldSample) want() string   { return cmp.Or(s.shown, s.value) }
func (s fieldSample) inREST() string { return cmp.Or(s.rest, s.value) }

func selectValue(name string) string { return "value: " + cmp.Or(fieldSamples[name].selection, name) }

// fieldOf returns one field of a link as JSON, read through GraphQL.
func (c *client) fieldOf(code, name string) string {
	c.t.Helper()
	query := `query($code: String) { it: link(code: $code) { ` + selectValue(name) + ` } }`
	return string(ask[struct{ Value json.RawMessage }](c, query, vars{"code": code}).Value)
}

func restNameOf(name string) string {
	if name == "url" {
		return "long_url"
	}
	return strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(name, "_$0"))
}

func memberOf(t *testing.T, object, name string) string {
	t.Helper()
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(object), &members))
	require.Contains(t, members, name)
	return string(members[name])
}
