package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// operations are the steps of [TestRandomSequencesKeepThePromises], and how often each is chosen.
// A feature that changes links or rights adds its own.
var operations = map[string]struct {
	weight int
	run    func(*model, *rapid.T)
}{
	"create":  {2, (*model).create},
	"edit":    {8, (*model).edit},
	"restore": {5, (*model).restore},
	"export":  {1, (*model).exportLinks},
	"import":  {1, (*model).importLinks},
	"delete":  {2, (*model).delete},
	"recover": {3, (*model).recover},
	"erase":   {1, (*model).erase},
	"block":   {1, (*model).block},
	"unblock": {3, (*model).unblock},
	"role":    {2, (*model).changeRole},
	"visit":   {10, (*model).visit},

	"move away":              {3, (*model).moveAway},
	"move back":              {4, (*model).moveBack},
	"delete own workspace":   {1, (*model).deleteOwnWorkspace},
	"delete other workspace": {2, (*model).deleteOtherWorkspace},
	"delete member":          {1, (*model).deleteMember},
}

var (
	someURL      = rapid.SampledFrom([]string{destinationSite + "a", destinationSite + "b", destinationSite + "c"})
	somePassword = rapid.SampledFrom([]string{"", "first", "second"})
	someCap      = rapid.SampledFrom([]int{0, 1, 2, 3})
	someExpiry   = rapid.SampledFrom([]time.Time{{}, newYear(2100), newYear(2101)})
)

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

// nullable gives null for a zero value.
func nullable[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

const (
	linkAnswer = `{ link { id url } ` + userErrors + ` }`
	idsAnswer  = `(ids: [$id]) { results { ` + userErrors + ` } }`
)

func drawSettings(t *rapid.T) settings {
	return settings{URL: someURL.Draw(t, "url"), Password: somePassword.Draw(t, "password"), MaxClicks: someCap.Draw(t, "cap")}
}

func (m *model) create(t *rapid.T) {
	code, with, by := m.drawCode(t), drawSettings(t), m.drawCaller(t)
	answer, done := m.callers[by].call(t, creators, map[string]bool{"ALIAS_TAKEN": m.holders[code] != nil},
		`mutation($input: CreateLinkInput!) { it: createLink(input: $input) `+linkAnswer+` }`,
		vars{"input": with.input(code)})
	if done {
		var created struct{ Data struct{ It payload } }
		require.NoError(t, json.Unmarshal([]byte(answer), &created))
		m.add(created.Data.It.Link.ID, code, with)
		m.holders[code].byMember = strings.HasPrefix(by, "member")
	}
}

func (m *model) edit(t *rapid.T) {
	l := m.drawLink(t, (*modelLink).live)
	next, input, alias := *l, vars{}, ""
	fields := []string{"maxClicks", "password", "url", "expiresAt", "disabled", "resetSpentClicks", "alias"}
	for _, field := range rapid.SliceOfN(rapid.SampledFrom(fields), 1, 2).Draw(t, "fields") {
		switch field {
		case "maxClicks":
			next.MaxClicks = someCap.Draw(t, field)
			input[field] = nullable(next.MaxClicks)
		case "password":
			next.Password = somePassword.Draw(t, field)
			input[field] = nullable(next.Password)
		case "url":
			next.URL = someURL.Draw(t, field)
			input[field] = next.URL
		case "expiresAt":
			next.ExpiresAt = someExpiry.Draw(t, field)
			input[field] = nullable(next.ExpiresAt)
		case "disabled":
			next.Disabled = !l.Disabled
			input[field] = next.Disabled
		case "resetSpentClicks":
			next.spent, input[field] = 0, true
		case "alias":
			alias = m.drawCode(t)
			input[field] = alias
		}
	}
	refusals := map[string]bool{"NOT_FOUND": !l.live(), "URL_BLOCKED": l.blocked && next.URL != l.URL, "ALIAS_TAKEN": cmp.Or(m.holders[alias], l) != l}
	if _, done := m.call(t, changers, refusals, `mutation($id: ID!, $input: UpdateLinkInput!) { updateLink(id: $id, input: $input) `+linkAnswer+` }`,
		vars{"id": l.id, "input": input}); done {
		if *l = next; alias != "" {
			m.holders[alias] = l
		}
	}
}

func (m *model) restore(t *rapid.T) {
	l := m.drawLink(t, (*modelLink).live)
	revisions := []int{1}
	if l.live() {
		history := ask[struct{ Nodes []struct{ Revision int } }](m.owner.client, `query($id: ID!) { it: linkHistory(linkId: $id) { nodes { revision } } }`, vars{"id": l.id})
		for _, version := range slices.Backward(history.Nodes) {
			if _, seen := l.versions[version.Revision]; seen {
				revisions = append(revisions, version.Revision)
			}
		}
	}
	revision, choice := rapid.SampledFrom(revisions).Draw(t, "revision"), rapid.SampledFrom([]string{"", "", "password", "lift"}).Draw(t, "choice")
	was := l.versions[revision]
	next, password := was.noLooserThan(l.settings), ""
	switch choice {
	case "password":
		next.Password, password = "given", "given"
	case "lift":
		if next = was.settings; was.Password != "" {
			next.Password = l.Password // The history holds none.
		}
	}
	refusals := map[string]bool{
		"NOT_FOUND": !l.live(), "URL_BLOCKED": l.blocked && next.URL != l.URL, "INVALID": choice == "" && was.Password != "" && l.Password == "",
	}
	if _, done := m.call(t, curators, refusals, `mutation($id: ID!, $revision: Int!, $password: String, $lift: Boolean!) {
		restoreLink(id: $id, revision: $revision, password: $password, liftRestrictions: $lift) `+linkAnswer+` }`,
		vars{"id": l.id, "revision": revision, "password": nullable(password), "lift": choice == "lift"}); done {
		if l.settings = next; choice != "lift" && was.usedUp() {
			l.spent = max(l.spent, l.MaxClicks)
		}
	}
}

func (m *model) exportLinks(*rapid.T) {
	m.export, m.exported = m.owner.rest(http.MethodGet, "/api/v1/exports/links?format=jsonl", nil).body, map[*modelLink]settings{}
	for _, l := range m.links {
		if row := l.settings; l.live() {
			row.Disabled = row.Disabled || l.blocked // Another installation knows nothing of the block.
			m.exported[l] = row
		}
	}
}

// importLinks updates links from the last export, or from one row of a spreadsheet.
func (m *model) importLinks(t *rapid.T) {
	file, rows, fresh := m.export, m.exported, ""
	if m.export == "" || rapid.Bool().Draw(t, "spreadsheet") {
		code, row, limit, expiry := m.drawCode(t), settings{URL: someURL.Draw(t, "url"), MaxClicks: someCap.Draw(t, "cap")}, "", ""
		if row.MaxClicks > 0 {
			limit = strconv.Itoa(row.MaxClicks)
		}
		if rapid.Bool().Draw(t, "expired") {
			row.ExpiresAt, expiry = newYear(2020), "2020-01-01"
		}
		if m.holders[code] == nil {
			m.add("", code, row)
			fresh = code
		}
		file, rows = fmt.Sprintf("code,url,maxClicks,expiresAt\n%s,%s,%s,%s\n", code, row.URL, limit, expiry), map[*modelLink]settings{m.holders[code]: row}
	}
	m.owner.must(fmt.Sprintf(`startImport(id: %q, input: {onConflict: UPDATE})`, m.owner.upload(file)))
	require.Equal(t, "DONE", m.owner.awaitImport())
	if fresh != "" {
		m.holders[fresh].id = ask[shortLink](m.owner.client, `query($code: String) { it: link(code: $code) { id } }`, vars{"code": fresh}).ID
	}
	for l, row := range rows {
		if l.live() && (!l.blocked || row.URL == l.URL) {
			l.settings = row.noLooserThan(l.settings)
		}
	}
}

func (m *model) delete(t *rapid.T) {
	l := m.drawLink(t, (*modelLink).live)
	if _, done := m.call(t, changers, map[string]bool{"NOT_FOUND": !l.live()}, `mutation($id: ID!) { deleteLinks`+idsAnswer+` }`, vars{"id": l.id}); done {
		l.trashed = true
	}
}

func (m *model) recover(t *rapid.T) {
	l := m.drawLink(t, func(l *modelLink) bool { return l.trashed })
	if _, done := m.call(t, changers, map[string]bool{"NOT_FOUND": !l.trashed},
		`mutation($id: ID!) { recoverLinks(ids: [$id]) { results `+linkAnswer+` } }`, vars{"id": l.id}); done {
		l.trashed = false
	}
}

func (m *model) erase(t *rapid.T) {
	l := m.drawLink(t, func(l *modelLink) bool { return l.trashed })
	if _, done := m.call(t, manage, map[string]bool{"NOT_FOUND": !l.trashed}, `mutation($id: ID!) { eraseLinks`+idsAnswer+` }`, vars{"id": l.id}); done {
		l.trashed, l.erased = false, true
	}
}

func (m *model) block(t *rapid.T) {
	l := m.drawLink(t, func(l *modelLink) bool { return !l.erased })
	problems := m.server.attempt(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: "Phishing")`, l.id))
	require.Equal(t, l.erased, problems != "", problems)
	l.blocked = l.blocked || !l.erased
}

func (m *model) unblock(t *rapid.T) {
	l := m.drawLink(t, func(l *modelLink) bool { return l.blocked })
	problems := m.server.attempt(fmt.Sprintf(`undoTakedown(subject: {linkId: %q})`, l.id))
	require.Equal(t, l.blocked, problems == "", problems)
	l.blocked = false
}

var scopesOfRole = map[string][]string{
	"OWNER":  everyScope,
	"EDITOR": {"CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS"},
	"VIEWER": {"READ_LINKS", "READ_STATS"},
}

// changeRole gives the member a role, removes them or invites them back.
func (m *model) changeRole(t *rapid.T) {
	if m.memberDeleted {
		m.recoverMember()
	}
	role := rapid.SampledFrom([]string{"VIEWER", "EDITOR", "OWNER", "none"}).Draw(t, "role")
	switch {
	case m.role == "none" && role == "none":
	case m.role == "none":
		m.member.must(fmt.Sprintf(`acceptInvitation(token: %q)`, m.owner.invite(role)))
	case role == "none":
		m.owner.must(fmt.Sprintf(`removeMember(userId: %q)`, m.member.ID))
		m.keyRevoked = true
	default:
		m.owner.must(fmt.Sprintf(`setMemberRole(userId: %q, role: %s)`, m.member.ID, role))
	}
	m.role = role
	m.giveScopes(scopesOfRole[role])
}

// giveScopes notes the scopes of the member, and so of their key.
func (m *model) giveScopes(scopes []string) {
	m.callers["member"].scopes, m.callers["member's key"].scopes = scopes, scopes
	if m.keyRevoked {
		m.callers["member's key"].scopes = nil
	}
}

func (m *model) visit(t *rapid.T) {
	l := m.drawLink(t, func(l *modelLink) bool { return l.served() && l.status() == "ACTIVE" })
	codes := slices.DeleteFunc(slices.Clone(m.codes), func(code string) bool { return m.holders[code] != l })
	code, typed := codes[rapid.IntRange(0, len(codes)-1).Draw(t, "code")], ""
	if rapid.Bool().Draw(t, "capitals") {
		code = strings.ToUpper(code)
	}
	if l.Password != "" {
		typed = rapid.SampledFrom([]string{l.Password, l.Password, "", "first"}).Draw(t, "typed")
	}
	var got page
	if typed == "" {
		got = m.newVisitor().get("/" + code)
	} else {
		got = m.newVisitor().unlock(code, typed)
	}

	want, location := http.StatusGone, ""
	switch {
	case !l.served():
	case l.blocked:
		want = http.StatusForbidden
	case l.status() != "ACTIVE":
	case typed == l.Password:
		if want, location = http.StatusFound, l.URL; typed != "" {
			want = http.StatusSeeOther
		}
		if l.clicks++; l.MaxClicks > 0 {
			l.spent++
		}
	case typed == "":
		want = http.StatusOK
	default:
		want = http.StatusForbidden
	}
	require.Equal(t, want, got.status)
	require.Equal(t, location, got.header.Get("Location"))
	if location == "" && l.Password != "" {
		require.NotContains(t, got.body, destinationSite)
	}
}
