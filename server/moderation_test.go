package main

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func (c *client) report(shortURL string) string {
	c.t.Helper()
	return c.as("").attempt(fmt.Sprintf(`reportLink(input: {link: %q, category: PHISHING})`, shortURL))
}

func (c *client) reportByForm(shortURL, details string) page {
	c.t.Helper()
	form := url.Values{"link": {shortURL}, "category": {"PHISHING"}, "details": {details}}
	return c.request(http.MethodPost, "/-/report", []byte(form.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

// waiting returns the ids of the links in the review queue.
func (c *client) waiting() (ids []string) {
	c.t.Helper()
	for _, node := range ask[struct{ Nodes []struct{ LinkID string } }](c, `{ it: reviewQueue { nodes { linkId } } }`, nil).Nodes {
		ids = append(ids, node.LinkID)
	}
	return ids
}

func TestAReportGoesThroughTheQueueToADecision(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	owner := s.owner("owner@example.com")
	bad, good := owner.mustCreate(vars{"url": "https://phish.example/"}), owner.mustCreate(vars{"url": "https://example.com/"})

	assert.Equal(t, http.StatusOK, s.get("/-/report").status)
	assert.Equal(t, http.StatusOK, s.reportByForm(bad.ShortURL, "It asks for <my> password").status)
	require.Empty(t, s.report(good.Code))
	assert.ElementsMatch(t, []string{bad.ID, good.ID}, s.waiting())
	assert.Equal(t, bad.URL, s.location(bad.Code), "a report alone blocks nothing")
	assert.Regexp(t, `hopline_review_queue_links(\{.*\})? 2\n`, s.metrics())

	type report struct{ Category, Details string }
	assert.Equal(t, []report{{"PHISHING", "It asks for <my> password"}}, ask[struct{ Nodes []report }](s.client,
		`query($id: ID!) { it: abuseReports(linkId: $id) { nodes { category details } } }`, vars{"id": bad.ID}).Nodes)

	s.must(fmt.Sprintf(`dismissReview(linkId: %q)`, good.ID))
	s.must(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: "Phishing")`, bad.ID))
	assert.Empty(t, s.waiting())
	assert.Equal(t, http.StatusForbidden, s.get("/"+bad.Code).status)
	assert.Equal(t, good.URL, s.location(good.Code))

	type entry struct{ TargetID string }
	log := ask[struct{ Nodes []entry }](s.client, `{ it: installationAuditLog(first: 2) { nodes { targetId } } }`, nil)
	assert.Equal(t, []entry{{bad.ID}, {good.ID}}, log.Nodes)
}

func TestTheFormAndTheMutationShareALimit(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.now = testenv.NewClock(time.Now()).Now
	s := in.server(noWorker, behindProxy, "--report-rate=2")
	code := s.mustCreate(vars{"url": "https://example.com/"}).Code
	reporter := s.from("203.0.113.7")

	require.Empty(t, reporter.report(code))
	require.Equal(t, http.StatusOK, reporter.reportByForm(code, "").status)
	assert.Equal(t, http.StatusTooManyRequests, reporter.reportByForm(code, "").status)
	assert.Equal(t, http.StatusOK, s.from("203.0.113.8").reportByForm(code, "").status)
	assert.NotContains(t, s.out.String(), "203.0.113.")
}

func TestASuspiciousLinkWaitsBehindTheCautionPage(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker, "--caution-page")
	in.worker("--caution-page")
	created := s.owner("owner@example.com").mustCreate(vars{"url": "https://pаypal.example/login", "fallbackUrl": "https://bit.ly/x"})

	s.awaitStatus("/"+created.Code, http.StatusOK)
	assert.Contains(t, s.get("/"+created.Code).body, "Continue")
	assert.Equal(t, []string{created.ID}, s.waiting())

	s.must(fmt.Sprintf(`dismissReview(linkId: %q)`, created.ID))
	s.awaitStatus("/"+created.Code, http.StatusFound)
}

func TestATakedownActsOnEveryServerAndItsOwnerCannotLiftIt(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	servers := []*server{in.server(noWorker), in.server(noWorker)}
	s := servers[0]
	owner := s.owner("owner@example.com")
	created := owner.mustCreate(vars{"url": "https://phish.example/", "alias": "first"})
	require.Empty(t, owner.update(created.ID, vars{"alias": "second"}).UserErrors)
	awaitOnAll(servers, "first", http.StatusFound)

	subject := fmt.Sprintf(`subject: {linkId: %q}`, created.ID)
	s.must(`takeDown(` + subject + `, reason: "Imitates a bank")`)
	awaitOnAll(servers, "first", http.StatusForbidden)
	blocks := owner.blocks(created.ID)
	require.Len(t, blocks, 1)
	assert.Contains(t, blocks[0].Reason, "Imitates a bank")

	assert.Equal(t, "FORBIDDEN", owner.refusal(`mutation { undoTakedown(`+subject+`) { `+userErrors+` } }`, nil))
	for _, edit := range []vars{
		{"url": "https://example.com/"}, {"fallbackUrl": "https://example.com/", "disabled": true}, {"disabled": false}, {"alias": "third"},
	} {
		owner.update(created.ID, edit)
		for _, code := range []string{"first", "second"} {
			assert.Equal(t, http.StatusForbidden, s.get("/"+code).status, edit)
		}
	}
	assert.Equal(t, http.StatusForbidden, s.get("/third").status)

	s.must(`undoTakedown(` + subject + `)`)
	awaitOnAll(servers, "first", http.StatusFound)
}

func TestATakedownOfAHostOrAWorkspaceSparesOtherLinks(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	servers := []*server{in.server(), in.server(noWorker)}
	s := servers[0]
	owner := s.owner("owner@example.com")
	onHost, inWorkspace := s.mustCreate(vars{"url": "https://a.phish.example/"}), owner.mustCreate(vars{"url": "https://example.com/"})
	spared := s.mustCreate(vars{"url": "https://example.com/"})

	for subject, code := range map[string]string{`host: "phish.example"`: onHost.Code, fmt.Sprintf(`workspaceId: %q`, owner.Workspace): inWorkspace.Code} {
		awaitOnAll(servers, code, http.StatusFound)
		s.must(`takeDown(subject: {` + subject + `}, reason: "Phishing")`)
		awaitOnAll(servers, code, http.StatusForbidden)
		assert.Equal(t, spared.URL, servers[1].location(spared.Code), subject)
		s.must(`undoTakedown(subject: {` + subject + `})`)
		awaitOnAll(servers, code, http.StatusFound)
	}
}

func TestAGuesserIsHeldWhileLinksKeepWorking(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.now = testenv.NewClock(time.Now()).Now
	s := in.server(noWorker, behindProxy, "--not-found-rate=5")
	created := s.mustCreate(vars{"url": "https://example.com/"})
	office := s.from("203.0.113.7")
	office.location(created.Code)

	statuses := map[int]int{}
	for i := range 100 {
		statuses[office.get(fmt.Sprint("/guess", i)).status]++
	}
	assert.Greater(t, statuses[http.StatusNotFound], 5)
	assert.Positive(t, statuses[http.StatusTooManyRequests])
	assert.Regexp(t, fmt.Sprintf(`hopline_guesses_refused_total(\{.*\})? %d\n`, statuses[http.StatusTooManyRequests]), s.metrics())

	assert.Equal(t, created.URL, office.location(created.Code))
	assert.Equal(t, http.StatusNotFound, s.from("203.0.113.8").get("/guess").status)
}

func TestAProxyThatIsNotTrustedIsWarnedOf(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--trusted-proxies=none")
	s.from("203.0.113.7").location(s.mustCreate(vars{"url": "https://example.com/"}).Code)
	assert.Contains(t, s.out.String(), "HOPLINE_TRUSTED_PROXIES")
	assert.NotContains(t, s.out.String(), "203.0.113.7")
}
