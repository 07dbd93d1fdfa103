package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv/property"
)

// TestRandomSequencesKeepThePromises holds a server against a small model, in which
//
//   - a code leads to one link for ever;
//   - a caller acts, and is answered, only within the rights that it has now;
//   - a password, cap, expiry or block ends only when someone ends it by name;
//   - a delete can be undone until the link, workspace or user is erased;
//   - each click counts once, in the workspace that has its link.
//
// Each entry of [operations] makes a call and changes the model as the call should. After each, the
// server must show what the model has.
func TestRandomSequencesKeepThePromises(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(behindProxy, "--request-rate=0", "--quota-registered=0")
	stranger := s.owner("stranger@example.com")
	var runs, visitors int
	property.Check(t, func(t *rapid.T) {
		runs++
		m := newModel(s, stranger, runs, &visitors)
		for _, code := range m.codes[:2] {
			with := drawSettings(t)
			m.add(m.owner.mustCreate(with.input(code)).ID, code, with)
		}
		actions := map[string]func(*rapid.T){"": m.compare}
		for name, op := range operations {
			for i := range op.weight {
				actions[fmt.Sprint(name, " ", i)] = func(t *rapid.T) { op.run(m, t) }
			}
		}
		t.Repeat(actions)
		m.compareClicks()
	})
}

// destinationSite is in every destination, so that an answer which gives one away is easy to tell.
const destinationSite = "https://destination.example/"

// settings are the parts of a link that its history keeps.
type settings struct {
	URL, Password string
	MaxClicks     int
	ExpiresAt     time.Time
	Disabled      bool
}

// input makes a link with these settings.
func (s settings) input(code string) vars {
	return vars{"alias": code, "url": s.URL, "password": nullable(s.Password), "maxClicks": nullable(s.MaxClicks)}
}

// noLooserThan returns the settings with the stricter of each restriction. A password that is there stays.
func (s settings) noLooserThan(now settings) settings {
	if now.MaxClicks > 0 {
		s.MaxClicks = min(now.MaxClicks, cmp.Or(s.MaxClicks, now.MaxClicks))
	}
	if !now.ExpiresAt.IsZero() && (s.ExpiresAt.IsZero() || now.ExpiresAt.Before(s.ExpiresAt)) {
		s.ExpiresAt = now.ExpiresAt
	}
	s.Password, s.Disabled = cmp.Or(now.Password, s.Password), now.Disabled || s.Disabled
	return s
}

type modelLink struct {
	settings
	id                       string
	spent, clicks            int
	blocked, trashed, erased bool
	// away is the workspace that the link has been moved to, or nil while it is in the model's own.
	away *otherWorkspace
	// byMember means that the present member made it, themselves or with their key.
	byMember bool
	// versions has the link at each revision that it was seen at.
	versions map[int]modelLink
}

// live reports whether the model's own workspace can change the link.
func (l *modelLink) live() bool { return l.served() && l.away == nil }

// served reports whether a visit finds the link.
func (l *modelLink) served() bool {
	return !l.trashed && !l.erased && (l.away == nil || !l.away.deleted)
}

// otherWorkspace is a further one of the owner's, to which links are moved and which is deleted now and then.
type otherWorkspace struct {
	member
	deleted bool
}

func (l *modelLink) usedUp() bool { return l.MaxClicks > 0 && l.spent >= l.MaxClicks }

func (l *modelLink) status() string {
	switch {
	case l.blocked:
		return "BLOCKED"
	case l.Disabled:
		return "DISABLED"
	case !l.ExpiresAt.IsZero() && l.ExpiresAt.Before(time.Now()):
		return "EXPIRED"
	case l.usedUp():
		return "USED_UP"
	default:
		return "ACTIVE"
	}
}

// An actor is a caller with its scopes in the model's workspace, if any.
type actor struct {
	*client
	scopes []string
}

func (c *actor) has(scopes ...string) bool {
	return !slices.ContainsFunc(scopes, func(scope string) bool { return !slices.Contains(c.scopes, scope) })
}

// model is one workspace, as it should be.
type model struct {
	server        *server
	owner, member member
	callers       map[string]*actor
	other         *otherWorkspace
	// role is the member's, or "none". It comes back when a deleted member is recovered.
	role          string
	memberDeleted bool
	// keyRevoked means that the member has been removed since making their key.
	keyRevoked bool
	// codes are few, so that calls often meet on one. holders has the link of each that was ever issued.
	codes   []string
	holders map[string]*modelLink
	links   []*modelLink
	// export is an earlier export of the links, and exported what it holds.
	export   string
	exported map[*modelLink]settings
	visitors *int
}

func newModel(s *server, stranger member, run int, visitors *int) *model {
	m := &model{server: s, holders: map[string]*modelLink{}, visitors: visitors}
	m.owner = m.apart().owner(fmt.Sprintf("owner%d@example.com", run))
	m.other = &otherWorkspace{member: m.owner.another("Other")}
	m.callers = map[string]*actor{
		"owner":         {m.owner.client, everyScope},
		"key to change": {m.owner.newKey("CHANGE_LINKS").client, changers},
		"stranger":      {stranger.in(m.owner.Workspace), nil},
	}
	m.newMember()
	for _, letter := range "aBcDe" {
		m.codes = append(m.codes, fmt.Sprintf("run-%d%c", run, letter))
	}
	return m
}

// apart returns the server as it is reached from a new address, since sign-ups are limited for each.
func (m *model) apart() *server {
	apart := *m.server
	apart.client = m.newVisitor()
	apart.key = m.server.key
	return &apart
}

// newMember brings in a second owner, with a key of their own.
func (m *model) newMember() {
	apart := m.apart()
	m.member = apart.join(m.owner.client, fmt.Sprintf("member%d@example.com", *m.visitors), "OWNER")
	m.role, m.memberDeleted, m.keyRevoked = "OWNER", false, false
	m.callers["member"] = &actor{m.member.in(m.owner.Workspace), everyScope}
	m.callers["member's key"] = &actor{m.member.newKey(everyScope...).client, everyScope}
}

// newVisitor has an address of its own, which no limit has counted yet.
func (m *model) newVisitor() *client {
	*m.visitors++
	return m.server.as("").from(fmt.Sprintf("198.18.%d.%d", *m.visitors>>8&255, *m.visitors&255))
}

func (m *model) add(id, code string, with settings) {
	l := &modelLink{settings: with, id: id, versions: map[int]modelLink{}}
	m.links, m.holders[code] = append(m.links, l), l
}

func (m *model) drawCode(t *rapid.T) string {
	return m.codes[rapid.IntRange(0, len(m.codes)-1).Draw(t, "code")]
}

// drawLink gives a link that suits the operation if there is one, but sometimes any.
// No operation skips, since rapid soon ends a sequence in which they do.
func (m *model) drawLink(t *rapid.T, suits func(*modelLink) bool) *modelLink {
	links := slices.DeleteFunc(slices.Clone(m.links), func(l *modelLink) bool { return !suits(l) })
	if rapid.IntRange(0, 9).Draw(t, "any") == 5 || len(links) == 0 {
		links = m.links
	}
	return links[rapid.IntRange(0, len(links)-1).Draw(t, "link")]
}

var errorCode = regexp.MustCompile(`"code":"([A-Z_]+)"`)

func (m *model) drawCaller(t *rapid.T) string {
	return rapid.SampledFrom(append([]string{"owner", "owner", "owner"}, slices.Sorted(maps.Keys(m.callers))...)).Draw(t, "caller")
}

// call is [actor.call] for some caller.
func (m *model) call(t *rapid.T, scopes []string, refusals map[string]bool, mutation string, variables vars) (answer string, done bool) {
	return m.callers[m.drawCaller(t)].call(t, scopes, refusals, mutation, variables)
}

// call sends a mutation, and reports whether the model must change. A caller with the
// scopes must get one of the refusals that hold, or none if none does.
func (c *actor) call(t *rapid.T, scopes []string, refusals map[string]bool, mutation string, variables vars) (answer string, done bool) {
	answer = c.graphql(mutation, variables).body
	if !c.has("READ_LINKS") {
		require.NotContains(t, answer, destinationSite)
	}
	if !c.has(scopes...) {
		refusals = map[string]bool{"FORBIDDEN": true, "UNAUTHENTICATED": true}
	}
	if got := errorCode.FindStringSubmatch(answer); got != nil {
		require.True(t, refusals[got[1]], answer)
		return answer, false
	}
	require.NotContains(t, slices.Collect(maps.Values(refusals)), true, "%v, but got %s", refusals, answer)
	return answer, true
}

// compareClicks waits until each workspace counts the clicks of the links that it has now, or has erased.
func (m *model) compareClicks() {
	clicks := map[*otherWorkspace]int{}
	for _, l := range m.links {
		clicks[l.away] += l.clicks
	}
	if m.other.deleted {
		m.owner.must(fmt.Sprintf(`recoverWorkspace(id: %q)`, m.other.Workspace))
	}
	m.owner.awaitTotals(clicks[nil], 0)
	m.other.awaitTotals(clicks[m.other], 0)
}

func (m *model) compare(t *rapid.T) {
	m.compareLinks(t, m.owner.client, nil)
	if m.other.deleted {
		require.Equal(t, "FORBIDDEN", m.other.refusal(countLinks, nil))
	} else {
		m.compareLinks(t, m.other.client, m.other)
	}
}

// compareLinks checks that a workspace's links, those by the member, and its trash are the model's.
func (m *model) compareLinks(t *rapid.T, in *client, away *otherWorkspace) {
	type shown struct {
		URL, Status                     string
		Codes                           []string
		MaxClicks, SpentClicks          int
		ExpiresAt                       time.Time
		Disabled, HasPassword, ByMember bool
	}
	var got struct {
		Links, TrashedLinks, ByMember struct {
			Nodes []struct {
				ID       string
				Revision int
				shown
			}
		}
	}
	code, message := in.try(`query($member: ID) { trashedLinks { nodes { id url codes } } byMember: links(filter: {creatorId: $member}) { nodes { id } }
		links { nodes { id revision url status codes maxClicks spentClicks expiresAt disabled hasPassword } } }`, vars{"member": m.member.ID}, &got)
	require.Empty(t, code, message)
	have, want, revisions := map[string]shown{}, map[string]shown{}, map[string]int{}
	for _, node := range slices.Concat(got.Links.Nodes, got.TrashedLinks.Nodes) {
		slices.SortFunc(node.Codes, strings.Compare)
		for _, made := range got.ByMember.Nodes {
			node.ByMember = node.ByMember || made.ID == node.ID
		}
		have[node.ID], revisions[node.ID] = node.shown, node.Revision
	}
	for _, l := range m.links {
		codes := slices.DeleteFunc(slices.Clone(m.codes), func(code string) bool { return m.holders[code] != l })
		if l.away != away {
			continue
		}
		if l.served() {
			want[l.id] = shown{l.URL, l.status(), codes, l.MaxClicks, l.spent, l.ExpiresAt, l.Disabled, l.Password != "", l.byMember}
			l.versions[revisions[l.id]] = *l
		} else if l.trashed {
			want[l.id] = shown{URL: l.URL, Codes: codes}
		}
	}
	require.Equal(t, want, have)
}
