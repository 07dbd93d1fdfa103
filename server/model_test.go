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
//   - a delete can be undone until the link is erased.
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
	spent                    int
	blocked, trashed, erased bool
	// versions has the link at each revision that it was seen at.
	versions map[int]modelLink
}

func (l *modelLink) live() bool { return !l.trashed && !l.erased }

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
	apart := *s // Sign-ups are limited for each address.
	apart.client = m.newVisitor()
	apart.key = s.key
	m.owner = apart.owner(fmt.Sprintf("owner%d@example.com", run))
	m.member = apart.join(m.owner.client, fmt.Sprintf("member%d@example.com", run), "OWNER")
	m.callers = map[string]*actor{
		"owner":         {m.owner.client, everyScope},
		"member":        {m.member.in(m.owner.Workspace), everyScope},
		"member's key":  {m.member.newKey(everyScope...).client, everyScope},
		"key to change": {m.owner.newKey("CHANGE_LINKS").client, changers},
		"stranger":      {stranger.in(m.owner.Workspace), nil},
	}
	for _, letter := range "abcde" {
		m.codes = append(m.codes, fmt.Sprintf("run%d%c", run, letter))
	}
	return m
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

// call has some caller send a mutation, and reports whether the model must change. A caller with the
// scopes must get one of the refusals that hold, or none if none does.
func (m *model) call(t *rapid.T, scopes []string, refusals map[string]bool, mutation string, variables vars) (answer string, done bool) {
	names := append([]string{"owner", "owner", "owner"}, slices.Sorted(maps.Keys(m.callers))...)
	by := m.callers[rapid.SampledFrom(names).Draw(t, "caller")]
	answer = by.graphql(mutation, variables).body
	if !by.has("READ_LINKS") {
		require.NotContains(t, answer, destinationSite)
	}
	if !by.has(scopes...) {
		refusals = map[string]bool{"FORBIDDEN": true, "UNAUTHENTICATED": true}
	}
	if got := errorCode.FindStringSubmatch(answer); got != nil {
		require.True(t, refusals[got[1]], answer)
		return answer, false
	}
	require.NotContains(t, slices.Collect(maps.Values(refusals)), true, "%v, but got %s", refusals, answer)
	return answer, true
}

// compare checks that the workspace's links and its trash are the model's.
func (m *model) compare(t *rapid.T) {
	type shown struct {
		URL, Status            string
		Codes                  []string
		MaxClicks, SpentClicks int
		ExpiresAt              time.Time
		Disabled, HasPassword  bool
	}
	var got struct {
		Links, TrashedLinks struct {
			Nodes []struct {
				ID       string
				Revision int
				shown
			}
		}
	}
	code, message := m.owner.try(`{ trashedLinks { nodes { id url codes } }
		links { nodes { id revision url status codes maxClicks spentClicks expiresAt disabled hasPassword } } }`, nil, &got)
	require.Empty(t, code, message)
	have, want, revisions := map[string]shown{}, map[string]shown{}, map[string]int{}
	for _, node := range slices.Concat(got.Links.Nodes, got.TrashedLinks.Nodes) {
		slices.SortFunc(node.Codes, strings.Compare)
		have[node.ID], revisions[node.ID] = node.shown, node.Revision
	}
	for _, l := range m.links {
		codes := slices.DeleteFunc(slices.Clone(m.codes), func(code string) bool { return m.holders[code] != l })
		if l.live() {
			want[l.id] = shown{l.URL, l.status(), codes, l.MaxClicks, l.spent, l.ExpiresAt, l.Disabled, l.Password != ""}
			l.versions[revisions[l.id]] = *l
		} else if l.trashed {
			want[l.id] = shown{URL: l.URL, Codes: codes}
		}
	}
	require.Equal(t, want, have)
}
