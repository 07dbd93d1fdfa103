package rest_test

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/web/rest"
)

// An operation is one of the OpenAPI file's that needs a key, with a request that it accepts.
type operation struct {
	*openapi3.Operation
	method, template, body string
}

func (o operation) on(code string) string { return pathParameter.ReplaceAllString(o.template, code) }

func operations() (all []operation) {
	bodies := map[string]string{
		"createLink":          `{"long_url": "https://example.com/"}`,
		"createLinks":         `{"links": [{"long_url": "https://example.com/"}]}`,
		"upsertLink":          `{"external_id": "a", "long_url": "https://example.com/"}`,
		"upsertLinks":         `{"links": [{"external_id": "b", "long_url": "https://example.com/"}]}`,
		"renameTag":           `{"name": "other"}`,
		"createWebhook":       someWebhook,
		"updateWebhook":       `{}`,
		"rotateWebhookSecret": `{}`,
		"shorten":             `{"long_url": "https://example.com/"}`,
		"updateLink":          `{"title": "Spring"}`,
		"moveLink":            `{"to_workspace_id": "elsewhere"}`,
		"uploadImport":        sampleFile,
		"startImport":         `{}`,
		"recordConversion":    `{"click_id": "` + clickIDs.For(&click.Click{Link: " recordConversion", At: start.UnixMilli()}) + `", "name": "sale", "external_id": "1"}`,
	}
	for template, item := range spec().Paths.Map() {
		for method, op := range item.Operations() {
			if op.Security == nil {
				all = append(all, operation{op, method, template, bodies[op.OperationID]})
			}
		}
	}
	return all
}

func TestTheOpenAPIFileIsServedToAnyoneAndHasExactlyTheRoutes(t *testing.T) {
	t.Parallel()
	got := newAPI(t).as("").get("/openapi.json")
	got.is(http.StatusOK)
	served, err := openapi3.NewLoader().LoadFromData(got.Body.Bytes())
	require.NoError(t, err)
	require.NoError(t, served.Validate(t.Context()))
	assert.Equal(t, root, served.Servers[0].URL)

	var described []string
	for path, item := range served.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" /api/v1"+path)
		}
	}
	assert.ElementsMatch(t, rest.Routes(), described)
}

// The refusal of an unknown name lists the names that the handler takes.
func TestHandlersTakeExactlyTheDescribedParametersAndFields(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	advised := func(got answer) []string {
		details := column(got.is(http.StatusUnprocessableEntity)["errors"], "detail")
		_, names, _ := strings.Cut(details[len(details)-1], " Use ")
		return slices.DeleteFunc(regexp.MustCompile(`\w+`).FindAllString(names, -1), func(name string) bool { return name == "or" })
	}
	for _, op := range operations() {
		var parameters []string
		for _, p := range op.Parameters {
			if p.Value.In == openapi3.ParameterInQuery {
				parameters = append(parameters, p.Value.Name)
			}
		}
		assert.ElementsMatch(t, parameters, advised(a.send(op.method, op.on("x")+"?unknown=1", op.body)), op.OperationID)

		if op.RequestBody != nil && op.OperationID != "uploadImport" {
			fields := slices.Collect(maps.Keys(op.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties))
			assert.ElementsMatch(t, fields, advised(a.send(op.method, op.on("x"), `{"unknown": 1}`)), op.OperationID)
		}
	}
}

func TestEachRouteNeedsItsDescribedScopesAndNoOther(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for _, op := range operations() {
		client, path, missing := a, op.on(op.OperationID), "no link"
		switch {
		case op.OperationID == "uploadImport":
			client = a.sendingFiles()
		case op.OperationID == "cancelImport":
			path, missing = op.on(a.started(sampleFile, `{}`)), "no import"
		case strings.HasPrefix(op.template, "/webhooks/"):
			path, missing = op.on(a.webhook(someWebhook)), "no webhook"
		case strings.HasPrefix(op.template, "/deliveries/"):
			path, missing = op.on(a.delivery()), "no delivery"
		case strings.Contains(op.template, "{id}"):
			path, missing = op.on(a.imported(sampleFile, `{"dry_run": true}`)), "no import"
		case strings.HasPrefix(op.template, "/trash/"):
			a.create(op.OperationID)
			require.Equal(t, http.StatusNoContent, a.send(http.MethodDelete, "/links/"+op.OperationID, "").Code)
		default:
			a.create(op.OperationID)
		}
		needed := strings.Fields(op.Extensions["x-scope"].(string))

		client.as("").send(op.method, path, "not JSON").fails(http.StatusUnauthorized, fault.Unauthenticated, "Bearer")
		client.as("wrong").send(op.method, path, op.body).fails(http.StatusUnauthorized, fault.Unauthenticated, "wrong")
		// Every workspace has its own tags, and one that no link has is changed on none.
		if path != op.template && !strings.HasPrefix(op.template, "/tags/") {
			client.as(stranger).send(op.method, path, op.body).fails(http.StatusNotFound, fault.NotFound, missing)
		}
		for _, lacking := range needed {
			var others []string
			for _, scope := range auth.AllScopes() {
				if string(scope) != lacking {
					others = append(others, string(scope))
				}
			}
			client.as(strings.Join(others, "+")).send(op.method, path, op.body).fails(http.StatusForbidden, fault.Forbidden, lacking)
		}
		got := client.as(strings.Join(needed, "+")).send(op.method, path, op.body)
		assert.Less(t, got.Code, http.StatusMultipleChoices, "%s: %s", op.OperationID, got.Body)
	}
}
