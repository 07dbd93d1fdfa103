package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv"
)

// These are the [operations] that move links, and delete workspaces and users.

const moveLink = `mutation($id: ID!, $to: ID!) { moveLinks(ids: [$id], toWorkspaceId: $to) { ` + userErrors + ` results ` + linkAnswer + ` } }`

func (m *model) moveAway(t *rapid.T) {
	l, by := m.drawLink(t, (*modelLink).live), m.drawCaller(t)
	// Only the owner also owns the other workspace.
	refusals := map[string]bool{"FORBIDDEN": strings.Contains(by, "key"), "NOT_FOUND": by == "member" || !l.live(), "INVALID": m.other.deleted}
	if _, done := m.callers[by].call(t, manage, refusals, moveLink, vars{"id": l.id, "to": m.other.Workspace}); done {
		l.away = m.other
	}
}

func (m *model) moveBack(t *rapid.T) {
	l, by := m.drawLink(t, func(l *modelLink) bool { return l.away == m.other }), &actor{m.other.client, everyScope}
	if m.other.deleted {
		by.scopes = nil
	}
	if _, done := by.call(t, manage, map[string]bool{"NOT_FOUND": l.away != m.other}, moveLink, vars{"id": l.id, "to": m.owner.Workspace}); done {
		l.away = nil
	}
}

// deleteOwnWorkspace checks that a deletion stops every caller and link, and then undoes it.
func (m *model) deleteOwnWorkspace(t *rapid.T) {
	m.owner.must(withID("deleteWorkspace", m.owner.Workspace))
	for name, caller := range m.callers {
		require.Contains(t, []string{"FORBIDDEN", "UNAUTHENTICATED"}, caller.refusal(countLinks, nil), name)
	}
	for code, l := range m.holders {
		if l.away == nil {
			require.Equal(t, http.StatusGone, m.newVisitor().get("/"+code).status)
		}
	}
	m.server.as(m.owner.key).must(withID("recoverWorkspace", m.owner.Workspace))
}

// deleteOtherWorkspace deletes it, or recovers or erases it if it is deleted. A new one takes the place of an erased one.
func (m *model) deleteOtherWorkspace(t *rapid.T) {
	send := func(mutation string) string {
		return m.owner.attempt(withID(mutation, m.other.Workspace))
	}
	switch {
	case !m.other.deleted:
		require.NotEmpty(t, send("eraseWorkspace"), "only a deleted workspace can be erased")
		require.Empty(t, send("deleteWorkspace"))
		m.other.deleted = true
	case rapid.IntRange(0, 2).Draw(t, "erase") < 2:
		require.Empty(t, send("recoverWorkspace"))
		m.other.deleted = false
	default:
		require.Empty(t, send("eraseWorkspace"))
		require.NotEmpty(t, send("recoverWorkspace"), "an erasure cannot be undone")
		m.server.awaitGone(`{ allWorkspaces(first: 100) { nodes { id } } }`, m.other.Workspace)
		for _, l := range m.links {
			if l.away == m.other {
				l.erased, l.blocked = true, false
			}
		}
		m.other = &otherWorkspace{member: m.owner.another("Other")}
	}
}

// deleteMember is [model.deleteOtherWorkspace] for the member, whose links stay.
func (m *model) deleteMember(t *rapid.T) {
	switch {
	case !m.memberDeleted:
		m.server.must(withID("deleteUser", m.member.ID))
		m.memberDeleted = true
		m.giveScopes(nil)
	case rapid.Bool().Draw(t, "recover"):
		m.recoverMember()
	default:
		m.server.must(withID("eraseUser", m.member.ID))
		m.server.awaitGone(`{ allUsers(first: 100) { nodes { id } } }`, m.member.ID)
		for _, l := range m.links {
			history := fmt.Sprintf(`{ linkHistory(linkId: %q, first: 100) { nodes { actorName link { createdBy } } } }`, l.id)
			require.NotContains(t, m.owner.graphql(history, nil).body+m.other.graphql(history, nil).body, m.member.Email)
			l.byMember = false
		}
		m.newMember()
	}
}

// recoverMember also signs them in again, since the deletion ended their session.
func (m *model) recoverMember() {
	m.server.must(withID("recoverUser", m.member.ID))
	m.member.client = m.server.as(m.newVisitor().signIn(m.member.Email, goodPassword).Session.AccessToken)
	m.callers["member"].client, m.memberDeleted = m.member.in(m.owner.Workspace), false
	m.giveScopes(scopesOfRole[m.role])
}

// awaitGone waits until an admin's list no longer has the id.
func (s *server) awaitGone(query, id string) {
	testenv.Eventually(s.t, id+" is erased", func() bool {
		time.Sleep(50 * time.Millisecond)
		list := s.graphql(query, nil).body
		return strings.Contains(list, `"nodes"`) && !strings.Contains(list, id)
	})
}
