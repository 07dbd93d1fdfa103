package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACaseFollowsItsLink(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	owner := s.owner("owner@example.com")
	reported := owner.mustCreate(vars{"url": "https://first.example/"})
	bystander := s.mustCreate(vars{"url": "https://third.example/"})
	require.Empty(t, s.report(reported.Code))

	require.Empty(t, owner.update(reported.ID, vars{"url": "https://second.example/"}).UserErrors)
	s.must(`takeDown(subject: {host: "first.example"}, reason: "Phishing")`)
	assert.Equal(t, []string{reported.ID}, s.waiting(), "a takedown that missed the link leaves its case open")

	require.Empty(t, owner.update(reported.ID, vars{"url": "https://third.example/"}).UserErrors)
	type group struct{ Host string }
	require.Equal(t, []group{{"third.example"}}, ask[struct{ Nodes []group }](s.client, `{ it: reviewGroups { nodes { host } } }`, nil).Nodes)
	type destinations struct{ URL, FormerURL string }
	assert.Equal(t, []destinations{{"https://third.example/", "https://first.example/"}},
		ask[struct{ Nodes []destinations }](s.client, `{ it: reviewQueue { nodes { url formerUrl } } }`, nil).Nodes)

	blocked := func(field string) int {
		return ask[struct{ Blocked int }](s.client, `mutation { it: `+field+` { blocked } }`, nil).Blocked
	}
	assert.Equal(t, 1, blocked(fmt.Sprintf(`takeDownReviewGroup(workspaceId: %q, host: "third.example", reason: "Phishing")`, owner.Workspace)))
	assert.Equal(t, http.StatusForbidden, s.get("/"+reported.Code).status)
	assert.Equal(t, bystander.URL, s.location(bystander.Code), "the host may be innocent")
	assert.Empty(t, s.waiting())

	assert.Equal(t, 0, blocked(`takeDown(subject: {host: "second.example"}, reason: "Phishing")`))
	assert.Equal(t, 2, blocked(`takeDown(subject: {host: "third.example"}, reason: "Phishing")`))
}

func TestDismissingAGroupSparesALinkThatHasLeftIt(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	reported := s.mustCreate(vars{"url": "https://example.com/"})
	require.Empty(t, s.report(reported.Code))
	require.Empty(t, s.update(reported.ID, vars{"url": "https://phish.example/"}).UserErrors)

	s.must(fmt.Sprintf(`dismissReviewGroup(workspaceId: %q, host: "example.com")`, s.viewer().Workspace.ID))
	assert.Equal(t, []string{reported.ID}, s.waiting())
}

func TestReinstatingAWorkspaceUndoesItsTakedownAndNoOther(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	owner := s.owner("owner@example.com")
	good, bad := owner.mustCreate(vars{"url": "https://example.com/"}), owner.mustCreate(vars{"url": "https://phish.example/"})
	s.must(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: "Phishing")`, bad.ID))
	s.must(fmt.Sprintf(`takeDown(subject: {workspaceId: %q}, reason: "A mistake")`, owner.Workspace))

	s.must(fmt.Sprintf(`setWorkspaceSuspended(workspaceId: %q, suspended: false)`, owner.Workspace))
	assert.Equal(t, good.URL, s.location(good.Code))
	assert.Equal(t, http.StatusForbidden, s.get("/"+bad.Code).status)
	assert.Equal(t, []struct{ LinkID string }{{bad.ID}}, ask[struct{ Nodes []struct{ LinkID string } }](s.client, `{ it: takedowns { nodes { linkId } } }`, nil).Nodes)
}
