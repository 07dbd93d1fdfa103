package main

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

type sharedReport struct {
	ID, URL string
	Lapsed  bool
}

func (r sharedReport) token() string {
	_, token, _ := strings.Cut(r.URL, "/app/report#")
	return token
}

const shareReport = `mutation($input: ShareReportInput!) { it: shareReport(input: $input) { report { id url } ` + userErrors + ` } }`

func (c *client) share(subject, more vars) sharedReport {
	c.t.Helper()
	input := vars{"subject": subject, "name": "Spring"}
	maps.Copy(input, more)
	got := ask[struct {
		Report sharedReport
		outcome
	}](c, shareReport, vars{"input": input})
	require.Empty(c.t, got.UserErrors)
	return got.Report
}

// opening returns the code with which a report refuses someone with no account, or "gone", or nothing if it opens.
func (c *client) opening(r sharedReport, password any) string {
	c.t.Helper()
	var data struct{ OpenReport *struct{} }
	code, _ := c.as("").try(`query($token: String!, $password: String) { openReport(token: $token, password: $password) { stats { clicks } } }`,
		vars{"token": r.token(), "password": password}, &data)
	if code == "" && data.OpenReport == nil {
		return "gone"
	}
	return code
}

func TestASharedReportShowsItsSubjectAndOnlyWhatWasChosen(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	spring := []string{"spring"}
	open := s.mustCreate(vars{"url": "https://example.com/open", "alias": "open", "title": "Open", "tags": spring, "trackConversions": true})
	capped := s.mustCreate(vars{"url": "https://example.com/capped", "alias": "capped", "tags": spring, "maxClicks": 5})
	s.mustCreate(vars{"url": "https://example.com/other", "alias": "other", "trackConversions": true})
	id := s.clickID("open")
	s.convert(id, "sale", "1", dollars(7777))
	s.convert(id, "refund", "1", dollars(-1111))
	s.convert(s.clickID("other"), "sale", "2", dollars(1))
	s.location("capped")
	for _, code := range []string{"open", "capped", "other"} {
		s.awaitVisits(code, 1)
	}
	bundle := ask[struct{ Bundle shortLink }](s.client, `mutation { it: createBundle(input: {name: "B", linkIds: ["`+open.ID+`", "`+capped.ID+`"]}) { bundle { id } } }`, nil).Bundle.ID

	for clicks, subjects := range map[string][]vars{"1": {{"linkId": open.ID}}, "2": {{"tag": "spring"}, {"bundleId": bundle}}} {
		for _, subject := range subjects {
			query := func(more vars) string {
				return `{ it: openReport(token: "` + s.share(subject, more).token() + `") { links { url title revenue { amount } }
					stats { clicks conversions revenue { amount } goals { name revenue { amount } } breakdown(dimension: CHANNEL) { revenue { amount } } } } }`
			}
			s.as("").answers(`{"links": [], "stats": {"clicks": `+clicks+`, "conversions": 1, "revenue": [], "goals": [{"name": "sale", "revenue": []}], "breakdown": [{"revenue": []}]}}`,
				query(nil))
			assert.Contains(t, s.as("").graphql(query(vars{"showsDestinations": true}), nil).body, `"links":[{"url":"https://example.com/open","title":"Open","revenue":[]}]`)
			assert.Contains(t, s.as("").graphql(query(vars{"showsRevenue": true}), nil).body, `"links":[],"stats":{"clicks":`+clicks+`,"conversions":1,"revenue":[{"amount":6666}]`)
		}
	}

	for problem, subjects := range map[string][]vars{
		"INVALID input.subject":   {{}, {"tag": "spring", "linkId": open.ID}},
		"NOT_FOUND input.subject": {{"tag": "Spring"}, {"linkId": "?"}, {"bundleId": "none"}},
	} {
		for _, subject := range subjects {
			assert.Equal(t, problem, ask[outcome](s.client, shareReport, vars{"input": vars{"name": "A", "subject": subject}}).problems(), subject)
		}
	}
}

func TestASharedReportEnds(t *testing.T) {
	t.Parallel()
	in, clock := migrated(t), testenv.NewClock(time.Now())
	in.now = clock.Now
	s := in.server()
	l, editor := s.mustCreate(vars{"url": "https://example.com/"}), s.join(s.client, "editor@example.com", "EDITOR")
	subject := vars{"linkId": l.ID}
	revoked, expiring, leavers, lasting := s.share(subject, nil), s.share(subject, vars{"expiresAt": clock.Now().Add(time.Minute)}), editor.share(subject, nil), s.share(subject, nil)
	for _, r := range []sharedReport{revoked, expiring, leavers, lasting} {
		require.Empty(t, s.opening(r, nil))
		assert.Equal(t, "gone", s.opening(sharedReport{URL: "/app/report#" + r.ID}, nil), "its id does not open it")
	}
	const list = `{ it: sharedReports { nodes { id url lapsed } } }`
	assert.Contains(t, ask[struct{ Nodes []sharedReport }](editor.client, list, nil).Nodes, sharedReport{ID: lasting.ID}, "only its maker gets the address")

	editor.must(`revokeSharedReport(id: "` + revoked.ID + `")`)
	s.must(`removeMember(userId: "` + editor.ID + `")`)
	clock.Advance(time.Minute)
	for _, r := range []sharedReport{revoked, expiring, leavers} {
		assert.Equal(t, "gone", s.opening(r, nil))
	}
	assert.ElementsMatch(t, []sharedReport{expiring, lasting, {ID: leavers.ID, Lapsed: true}}, ask[struct{ Nodes []sharedReport }](s.client, list, nil).Nodes)

	s.must(`deleteLink(id: "` + l.ID + `")`)
	assert.Equal(t, "gone", s.opening(lasting, nil))
	ask[vars](s.client, `mutation { it: recoverLinks(ids: ["`+l.ID+`"]) { __typename } }`, nil)
	assert.Empty(t, s.opening(lasting, nil))
	s.must(`deleteLink(id: "` + l.ID + `")`)
	ask[vars](s.client, `mutation { it: eraseLinks(ids: ["`+l.ID+`"]) { __typename } }`, nil)
	testenv.Eventually(t, "an erased link's reports are gone", func() bool { return len(ask[struct{ Nodes []vars }](s.client, list, nil).Nodes) == 0 })
}

func TestASharedReportFollowsItsTagAndNeverGetsAnothersLinks(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	s.mustCreate(vars{"url": "https://example.com/", "alias": "ours", "tags": []string{"renamed", "merged", "removed"}})
	s.mustCreate(vars{"url": "https://example.com/", "tags": []string{"private"}})
	s.location("ours")
	s.awaitVisits("ours", 1)
	renamed, merged, removed := s.share(vars{"tag": "renamed"}, nil), s.share(vars{"tag": "merged"}, nil), s.share(vars{"tag": "removed"}, nil)

	s.must(`renameTag(tag: "renamed", to: "new")`)
	s.must(`renameTag(tag: "merged", to: "private")`)
	s.must(`removeTag(tag: "removed")`)
	s.as("").answers(`{"stats": {"clicks": 1}}`, `{ it: openReport(token: "`+renamed.token()+`") { stats { clicks } } }`)
	assert.Equal(t, "gone", s.opening(merged, nil))
	assert.Equal(t, "gone", s.opening(removed, nil))
}

func TestASharedReportsPasswordAndRequestsAreLimited(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(behindProxy, "--request-rate=15")
	r := s.share(vars{"linkId": s.mustCreate(vars{"url": "https://example.com/"}).ID}, vars{"password": goodPassword})
	guesser, reader := s.from("192.0.2.1"), s.from("192.0.2.2")
	assert.Equal(t, "FORBIDDEN", guesser.opening(r, nil))
	for range 10 {
		assert.Equal(t, "FORBIDDEN", guesser.opening(r, "wrong"))
	}
	assert.Equal(t, "RATE_LIMITED", guesser.opening(r, goodPassword))
	for range 15 {
		assert.Empty(t, reader.opening(r, goodPassword))
	}
	assert.Equal(t, "RATE_LIMITED", reader.opening(r, goodPassword))
}
