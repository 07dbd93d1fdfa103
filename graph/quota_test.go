package graph_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/captcha/captchatest"
	"hopline/internal/auth/workspace"
)

// solve returns the solution of a new challenge.
func (a *api) solve() string {
	a.t.Helper()
	var got struct{ Challenge json.RawMessage }
	require.NoError(a.t, json.Unmarshal([]byte(a.data(`{ challenge }`, nil)), &got))
	solution, err := captchatest.Solve(a.t.Context(), got.Challenge)
	require.NoError(a.t, err)
	return solution
}

func TestQuotas(t *testing.T) {
	t.Parallel()
	shared := newAPI(t, func(o *workspace.Options) { o.Anonymous = true })
	const quota = `{ quota { linksPerHour remaining resetsAt } }`

	t.Run("the admin has none", func(t *testing.T) {
		assert.JSONEq(t, `{"quota": {"linksPerHour": null, "remaining": null, "resetsAt": null}}`, shared.in(t).data(quota, nil))
	})

	t.Run("a user is told what is left, and when to come back", func(t *testing.T) {
		a := shared.in(t).signUp("owner@example.com", "")
		assert.JSONEq(t, `{"quota": {"linksPerHour": 3, "remaining": 3, "resetsAt": null}}`, a.data(quota, nil))
		a.fill(3)
		assert.JSONEq(t, `{"quota": {"linksPerHour": 3, "remaining": 0, "resetsAt": "2030-01-31T13:00:00Z"}}`, a.data(quota, nil))

		got := a.ask(`mutation { createLink(input: {url: "example.com"}) { reused } }`, nil)
		got.fails(t, "RATE_LIMITED", "3 links")
		assert.Equal(t, 3600, got.Errors[0].Extensions.RetryAfter)
		assert.Equal(t, "3600", got.Header().Get("Retry-After"))
		assert.Contains(t, got.Header().Get("RateLimit"), "r=0")

		assert.JSONEq(t, `{"createLinks": {"userErrors": [{"code": "LIMIT_EXCEEDED", "field": ["inputs"]}]}}`,
			a.data(`mutation { createLinks(inputs: [`+numbered(`{url: "example.com/%d"}`, 4)+`]) { userErrors { code field } } }`, nil))
	})

	t.Run("a stranger makes one link for each solved challenge", func(t *testing.T) {
		a := shared.in(t).as("")
		const shorten = `mutation($solution: String!) { m: createAnonymousLink(url: "example.com", solution: $solution) { shortUrl userErrors { field } } }`
		const refused = `{"m": {"shortUrl": null, "userErrors": [{"field": ["solution"]}]}}`
		assert.JSONEq(t, refused, a.data(shorten, vars{"solution": "nonsense"}))
		solved := vars{"solution": a.solve()}
		assert.Contains(t, a.data(shorten, solved), baseURL+"/")
		assert.JSONEq(t, refused, a.data(shorten, solved))
		assert.JSONEq(t, `{"quota": {"linksPerHour": 2, "remaining": 1, "resetsAt": "2030-01-31T13:00:00Z"}}`, a.data(quota, nil))

		assert.Contains(t, a.data(shorten, vars{"solution": a.solve()}), baseURL+"/")
		a.ask(shorten, vars{"solution": a.solve()}).fails(t, "RATE_LIMITED", "2 links")
	})
}
