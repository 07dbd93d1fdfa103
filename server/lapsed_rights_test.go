package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

// A lapse is one way in which a caller loses the right to manage a workspace and change its links.
// It is given an owner and another, and returns the caller with the step that ends their rights.
type lapse func(s *server, boss, deputy member, skip func(time.Duration)) (caller *client, end func())

var everyScope = []string{"CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS", "MANAGE"}

var lapses = map[string]lapse{
	"removed": func(_ *server, boss, deputy member, _ func(time.Duration)) (*client, func()) {
		return deputy.client, func() { boss.must(fmt.Sprintf(`removeMember(userId: %q)`, deputy.ID)) }
	},
	"left": func(_ *server, _, deputy member, _ func(time.Duration)) (*client, func()) {
		return deputy.client, func() { deputy.must(`leaveWorkspace`) }
	},
	"rejoined": func(_ *server, boss, deputy member, skip func(time.Duration)) (*client, func()) {
		return deputy.client, func() {
			deputy.must(`leaveWorkspace`)
			skip(time.Millisecond)
			deputy.must(fmt.Sprintf(`acceptInvitation(token: %q)`, boss.invite("OWNER")))
		}
	},
	"demoted": func(_ *server, boss, deputy member, _ func(time.Duration)) (*client, func()) {
		return deputy.client, func() { boss.must(fmt.Sprintf(`setMemberRole(userId: %q, role: VIEWER)`, deputy.ID)) }
	},
	"suspended": func(s *server, _, deputy member, _ func(time.Duration)) (*client, func()) {
		return deputy.client, func() { s.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: true)`, deputy.ID)) }
	},
	"key-revoked": func(_ *server, boss, deputy member, _ func(time.Duration)) (*client, func()) {
		key := deputy.newKey(everyScope...)
		return key.client, func() { boss.must(fmt.Sprintf(`revokeApiKey(id: %q)`, key.ID)) }
	},
	"key-expired": func(_ *server, _, deputy member, skip func(time.Duration)) (*client, func()) {
		now := ask[struct{ Nodes []struct{ At time.Time } }](deputy.client, `{ it: auditLog(first: 1) { nodes { at } } }`, nil).Nodes[0].At
		key := deputy.newKeyFrom(vars{"name": "brief", "scopes": everyScope, "expiresAt": now.Add(3 * time.Minute)})
		return key.client, func() { skip(3 * time.Minute) }
	},
	"key-of-demoted": func(_ *server, boss, deputy member, _ func(time.Duration)) (*client, func()) {
		return deputy.newKey(everyScope...).client, func() { boss.must(fmt.Sprintf(`setMemberRole(userId: %q, role: VIEWER)`, deputy.ID)) }
	},
}

// forEachLapse gives start a caller in a workspace of its own, and then ends that caller's rights.
// No worker runs until all have ended. It then calls the checks that start returned.
func forEachLapse(t *testing.T, start func(name string, boss member, caller *client) (check func())) {
	t.Helper()
	in := migrated(t)
	skip := in.setClock(time.Now())
	s := in.server(noWorker, behindProxy, "--quota-registered=0")
	var checks []func()
	for name, lapse := range lapses {
		apart := *s // Sign-ups are limited for each address.
		apart.client = s.from(fmt.Sprint("192.0.2.", len(checks)+1))
		boss := apart.owner("boss-" + name + "@example.com")
		caller, end := lapse(s, boss, apart.join(boss.client, "deputy-"+name+"@example.com", "OWNER"), skip)
		checks = append(checks, start(name, boss, caller))
		end()
	}
	in.worker(privateEgress)
	for _, check := range checks {
		check()
	}
}

func (c *client) upload(file string) (id string) {
	c.t.Helper()
	got := c.rest(http.MethodPost, "/api/v1/imports", []byte(file), "Content-Type", "text/csv")
	var uploaded struct{ ID string }
	require.NoError(c.t, json.Unmarshal([]byte(got.body), &uploaded), got.body)
	return uploaded.ID
}

// awaitImport returns the status in which the workspace's latest import ends.
func (c *client) awaitImport() (status string) {
	c.t.Helper()
	testenv.EventuallyWithin(c.t, 2*time.Minute, "the import ends", func() bool {
		status = c.imports()[0].Status
		return status != "QUEUED" && status != "RUNNING"
	})
	return status
}

func TestAQueuedImportEndsWithItsStartersRights(t *testing.T) {
	t.Parallel()
	forEachLapse(t, func(name string, boss member, caller *client) func() {
		boss.mustCreate(vars{"url": "https://example.com/kept", "alias": name})
		start := fmt.Sprintf(`startImport(id: %q, input: {onConflict: UPDATE})`, caller.upload("code,url\n"+name+",https://example.com/rewritten\n"))
		caller.must(start)
		return func() {
			assert.Equal(t, "FAILED", boss.awaitImport(), name)
			assert.Equal(t, "https://example.com/kept", boss.location(name), name)
			boss.must(start)
			assert.Equal(t, "DONE", boss.awaitImport(), "another member can start it again")
		}
	})
}

func TestAnInvitationEndsWithItsMakersRights(t *testing.T) {
	t.Parallel()
	forEachLapse(t, func(name string, boss member, caller *client) func() {
		token := caller.invite("OWNER")
		return func() {
			assert.Equal(t, "INVALID input.invitation", boss.signUp(name+"@example.com", token).problems(), name)
		}
	})
}

func TestRevokingAKeyRevokesItsKeysUnlessItIsBeingRotated(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	revoke := func(by *client, key apiKey) { by.must(fmt.Sprintf(`revokeApiKey(id: %q)`, key.ID)) }
	leaked, old := s.newKey(everyScope...), s.newKey(everyScope...)
	stolen, successor := leaked.newKey(everyScope...).newKey("READ_LINKS"), old.newKey(everyScope...)

	revoke(s.client, leaked)
	revoke(successor.client, old)
	revoke(s.client, old)
	assert.Equal(t, "UNAUTHENTICATED", stolen.refusal(countLinks, nil))
	assert.Empty(t, successor.refusal(countLinks, nil))
	log := s.graphql(`{ auditLog { nodes { action } } }`, nil).body
	assert.Equal(t, 4, strings.Count(log, "key.revoked"), "the log has each key that ended")
}

func TestWorkOfTheAdminKeyEndsWhenThatIsReplaced(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	skip := in.setClock(time.Now())
	old := in.server(noWorker)
	old.must(fmt.Sprintf(`startImport(id: %q)`, old.upload("url\nhttps://example.com/\n")))
	require.NoError(t, old.stop())
	skip(time.Second)

	next := strings.Repeat("n", 32)
	admin := in.server("--admin-api-key", next).as(next)
	assert.Equal(t, "FAILED", admin.awaitImport())
	admin.must(fmt.Sprintf(`startImport(id: %q)`, admin.imports()[0].ID))
	assert.Equal(t, "DONE", admin.awaitImport())
}

func TestATagChangeEndsWithItsStartersRights(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	editor := s.join(s.client, "editor@example.com", "EDITOR")
	inputs := make([]vars, 100)
	for i := range inputs {
		inputs[i] = vars{"url": "https://example.com/", "tags": []string{"spring"}}
	}
	for range 5 {
		ask[outcome](s.client, `mutation($inputs: [CreateLinkInput!]!) { it: createLinks(inputs: $inputs) { `+userErrors+` } }`, vars{"inputs": inputs})
	}
	editor.must(`removeTag(tag: "spring")`)
	running := func() bool { return ask[*struct{}](s.client, `{ it: runningTagChange { tag } }`, nil) != nil }
	require.True(t, running())
	s.must(fmt.Sprintf(`removeMember(userId: %q)`, editor.ID))

	in.worker()
	testenv.Eventually(t, "the change ends", func() bool { return !running() })
	assert.Equal(t, 500, ask[struct{ TotalCount int }](s.client, `{ it: links(filter: {tag: "spring"}) { totalCount } }`, nil).TotalCount)
}

func TestADownloadBreaksOffWithItsReadersRights(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	skip := in.setClock(time.Now())
	s := in.server()
	editor := s.join(s.client, "editor@example.com", "EDITOR")
	// The file is larger than the connection's buffers, so the server waits for its reader.
	id := s.upload("url,note\n" + strings.Repeat("https://example.com/,"+strings.Repeat("x", 1<<18)+"\n", 64))
	s.must(fmt.Sprintf(`startImport(id: %q, input: {dryRun: true})`, id))
	require.Equal(t, "DONE", s.awaitImport())

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.base+"/api/v1/imports/"+id+"/result", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+editor.key)
	response, err := newClient(t, s.base, "").transport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)

	s.must(fmt.Sprintf(`removeMember(userId: %q)`, editor.ID))
	skip(time.Second)
	_, err = io.Copy(io.Discard, response.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
