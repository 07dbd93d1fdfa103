package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	report = `mutation($input: ReportLinkInput!) { reportLink(input: $input) { done userErrors { code field } } }`
	queued = `{ reviewQueue { nodes { linkId } } }`
)

// shorten makes a link, and returns its id.
func (a *api) shorten(alias, url string) string {
	a.t.Helper()
	return a.text(`mutation($alias: String, $url: String!) { createLink(input: {alias: $alias, url: $url}) { link { id } } }`, vars{"alias": alias, "url": url})
}

func TestAReportIsReviewedAndDismissed(t *testing.T) {
	t.Parallel()
	admin := newAPI(t)
	owner := admin.signUp("owner@example.com", "")
	owner.data(`mutation { renameWorkspace(name: "Team") { workspace { id } } }`, nil)
	id, workspace := owner.shorten("prize", "https://prize.example/win"), owner.text(`{ viewer { workspace { id } } }`, nil)
	owner.shorten("bonus", "https://prize.example/more")

	assert.JSONEq(t, `{"reportLink": {"done": true, "userErrors": []}}`, admin.as("").data(report,
		vars{"input": vars{"link": baseURL + "/prize", "category": "PHISHING", "details": "<b>$fake</b>", "contact": "reporter@example.com"}}))
	assert.Equal(t, "ACTIVE", owner.text(`{ link(code: "prize") { status } }`, nil))
	assert.JSONEq(t, `{
		"reviewGroups": {"nodes": [{"workspaceId": "`+workspace+`", "workspaceName": "Team", "host": "prize.example", "links": 1, "latestAt": "2030-01-31T12:00:00Z"}]},
		"reviewQueue": {"nodes": [{"linkId": "`+id+`", "shortUrl": "https://go.example/prize", "url": "https://prize.example/win", "reports": 1, "signals": [], "score": 0}]},
		"elsewhere": {"nodes": []},
		"abuseReports": {"nodes": [{"category": "PHISHING", "details": "<b>$fake</b>", "contact": "reporter@example.com", "url": "https://prize.example/win"}]}}`,
		admin.data(`query($id: ID!, $workspace: ID) {
			reviewGroups { nodes { workspaceId workspaceName host links latestAt } }
			reviewQueue(workspaceId: $workspace, host: "prize.example") { nodes { linkId shortUrl url reports signals score } }
			elsewhere: reviewQueue(host: "other.example") { nodes { linkId } }
			abuseReports(linkId: $id) { nodes { category details contact url } } }`, vars{"id": id, "workspace": workspace}))

	admin.as("").data(report, vars{"input": vars{"link": "bonus"}})
	const dismiss = `mutation($id: ID!) { dismissReview(linkId: $id) { done userErrors { code field } } }`
	assert.JSONEq(t, `{"dismissReview": {"done": true, "userErrors": []}}`, admin.data(dismiss, vars{"id": id}))
	assert.JSONEq(t, `{"dismissReview": {"done": false, "userErrors": [{"code": "NOT_FOUND", "field": ["linkId"]}]}}`, admin.data(dismiss, vars{"id": id}))
	assert.JSONEq(t, `{"dismissReviewGroup": {"dismissed": 1}}`,
		admin.data(`mutation($id: ID!) { dismissReviewGroup(workspaceId: $id, host: "prize.example") { dismissed } }`, vars{"id": workspace}))
	assert.JSONEq(t, `{"reviewQueue": {"nodes": []}}`, admin.data(queued, nil))
}

func TestReportsAreCheckedAndLimited(t *testing.T) {
	t.Parallel()
	admin := newAPI(t)
	admin.shorten("prize", "https://prize.example/")
	anonymous := admin.as("")

	assert.JSONEq(t, `{"reportLink": {"done": false, "userErrors": [{"code": "INVALID", "field": ["input", "contact"]}]}}`,
		anonymous.data(report, vars{"input": vars{"link": "prize", "contact": "nowhere"}}))
	for range reportsPerHour {
		assert.JSONEq(t, `{"reportLink": {"done": false, "userErrors": [{"code": "NOT_FOUND", "field": ["input", "link"]}]}}`,
			anonymous.data(report, vars{"input": vars{"link": "unknown"}}))
	}
	got := anonymous.ask(report, vars{"input": vars{"link": "prize"}})
	got.fails(t, "RATE_LIMITED", "reports")
	assert.Positive(t, got.Errors[0].Extensions.RetryAfter)
	assert.JSONEq(t, `{"reviewQueue": {"nodes": []}}`, admin.data(queued, nil))
}

func TestATakedownBlocksUntilItIsUndone(t *testing.T) {
	t.Parallel()
	admin := newAPI(t)
	const takeDown = `mutation($subject: TakedownSubjectInput!) { takeDown(subject: $subject, reason: "Phishing") { userErrors { code field } } }`

	for _, field := range []string{"linkId", "host", "workspaceId"} {
		owner := admin.signUp(field+"@example.com", "")
		id := vars{"id": owner.shorten("by-"+field, "https://www."+field+".example/")}
		value := map[string]any{"linkId": id["id"], "host": "host.example", "workspaceId": owner.text(`{ viewer { workspace { id } } }`, nil)}[field]
		subject := vars{"subject": vars{field: value}}
		state := func() string {
			return admin.data(`query($id: ID!) { inspectLink(id: $id) { status } }`, id)
		}

		require.JSONEq(t, `{"takeDown": {"userErrors": []}}`, admin.data(takeDown, subject), field)
		assert.Equal(t, value, admin.text(`{ takedowns { nodes { `+field+` } } }`, nil))
		assert.Contains(t, state(), "BLOCKED", field)

		assert.JSONEq(t, `{"undoTakedown": {"done": true}}`,
			admin.data(`mutation($subject: TakedownSubjectInput!) { undoTakedown(subject: $subject) { done } }`, subject), field)
		assert.Contains(t, state(), "ACTIVE", field)
		assert.JSONEq(t, `{"takedowns": {"nodes": []}}`, admin.data(`{ takedowns { nodes { reason } } }`, nil))
	}

	for _, subject := range []vars{{}, {"host": "a.example", "workspaceId": "any"}, {"host": "a.example", "linkId": "?"}, {"host": "", "workspaceId": "any"}} {
		assert.JSONEq(t, `{"takeDown": {"userErrors": [{"code": "INVALID", "field": ["subject"]}]}}`, admin.data(takeDown, vars{"subject": subject}))
	}
}

func TestAnOwnerSeesABlockAndCannotEditItAway(t *testing.T) {
	t.Parallel()
	admin := newAPI(t)
	owner := admin.signUp("owner@example.com", "")
	id := vars{"id": owner.shorten("prize", "https://prize.example/")}
	assert.Equal(t, id["id"], admin.text(`{ inspectLink(shortUrl: "https://go.example/prize") { id } }`, nil))
	assert.JSONEq(t, `{"found": {"destinations": ["https://prize.example/"], "caution": false}, "unknown": null, "malformed": null}`, admin.data(`query($id: ID) {
		found: inspectLink(id: $id) { destinations caution } unknown: inspectLink(shortUrl: "none") { id } malformed: inspectLink(id: "?") { id } }`, id))
	admin.ask(`{ inspectLink { id } }`, nil).fails(t, "BAD_REQUEST", "either")
	owner.ask(`{ inspectLink(shortUrl: "none") { id } }`, nil).fails(t, "FORBIDDEN", "")
	admin.data(`mutation($id: ID!) { takeDown(subject: {linkId: $id}, reason: "Phishing") { takedown { reason } } }`, id)

	assert.JSONEq(t, `{"updateLink": {"userErrors": [{"code": "URL_BLOCKED", "field": ["input", "url"]}]}}`,
		owner.data(`mutation($id: ID!) { updateLink(id: $id, input: {url: "https://example.com/"}) { userErrors { code field } } }`, id))
	assert.JSONEq(t, `{"updateLink": {"link": {"status": "BLOCKED", "blocks": [{"source": "ADMIN", "reason": "Phishing", "expiresAt": null}]}}}`,
		owner.data(`mutation($id: ID!) { updateLink(id: $id, input: {alias: "other"}) { link { status blocks { source reason expiresAt } } } }`, id))
}
