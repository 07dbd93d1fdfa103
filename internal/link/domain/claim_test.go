package domain

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func TestEverySpellingOfAHostIsOneClaimAndBadHostsAreRefused(t *testing.T) {
	f := newFixture(t)
	d := f.add(owner, " Bücher.Example.ORG. ")
	assert.Equal(t, "xn--bcher-kva.example.org", d.Host)
	assert.Equal(t, d, f.add(owner, d.Host))

	for _, bad := range []string{
		"", "https://go.example.org", "go.example.org/a", "go.example.org:80", "*.example.org", "192.0.2.1", "2001:db8::1",
		"localhost", "co.uk", "Short.example.com", "a_b.example.org", "-a.example.org", strings.Repeat("a", 64) + ".org",
	} {
		_, err := f.Add(t.Context(), owner, bad)
		require.Equal(t, fault.Invalid, fault.CodeOf(err), bad)
		assert.Equal(t, "host", fault.All(err)[0].Field)
	}
}

func TestAWorkspaceHasALimitOfDomains(t *testing.T) {
	f := newFixture(t)
	var full []any
	for i := range maxPerWorkspace {
		name := fmt.Sprintf("d%d.example.org", i)
		full = append(full, Domain{ID: idOf(owner.Workspace, name), Workspace: owner.Workspace, Host: name, State: Pending})
	}
	_, err := f.domains.InsertMany(t.Context(), full)
	require.NoError(t, err)
	_, err = f.Add(t.Context(), owner, host)
	assert.Equal(t, fault.LimitExceeded, fault.CodeOf(err))
	f.add(owner, "d0.example.org")
}

func TestTheWorkerVerifiesADomainOnceItsRecordIsThere(t *testing.T) {
	f := newFixture(t)
	d := f.afterRound(f.add(owner, host))
	assert.Contains(t, d.Problem, "no TXT record at _hopline."+host)

	f.dns.SetTXT(d.RecordName(), "something else")
	f.clock.Advance(minWait)
	assert.Contains(t, f.afterRound(d).Problem, "has the value "+d.RecordValue)
	assert.False(t, f.Serves(host))

	f.dns.SetTXT(d.RecordName(), "something else", d.RecordValue)
	assert.Equal(t, Pending, f.afterRound(d).State, "it is not due yet")
	_, err := f.Check(t.Context(), owner, d.ID)
	require.NoError(t, err)
	d = f.afterRound(d)
	assert.Equal(t, Verified, d.State)
	assert.Empty(t, d.Problem)

	workspace, err := f.server().Owner(t.Context(), host)
	require.NoError(t, err)
	assert.Equal(t, owner.Workspace, workspace)
}

func TestAnOldClaimIsCheckedOnlyOnRequest(t *testing.T) {
	f := newFixture(t)
	d := f.add(owner, host)
	f.clock.Advance(giveUpAfter)
	f.afterRound(d)
	f.dns.SetTXT(d.RecordName(), d.RecordValue)
	f.clock.Advance(giveUpAfter)
	assert.Equal(t, Pending, f.afterRound(d).State)
	_, err := f.Check(t.Context(), owner, d.ID)
	require.NoError(t, err)
	assert.Equal(t, Verified, f.afterRound(d).State)
}

func TestASquatterNeitherLocksOutTheOwnerNorTakesAVerifiedHost(t *testing.T) {
	f := newFixture(t)
	squat, d := f.add(rival, host), f.add(owner, host)
	f.dns.SetTXT(d.RecordName(), d.RecordValue)
	assert.Equal(t, Pending, f.afterRound(squat).State)
	assert.Equal(t, owner.Workspace, f.Site(host).Workspace)

	f.dns.SetTXT(d.RecordName(), squat.RecordValue)
	f.clock.Advance(minWait)
	assert.Equal(t, errVerifiedElsewhere.Message, f.afterRound(squat).Problem)
	require.NoError(t, f.Remove(t.Context(), rival, squat.ID))
	assert.Equal(t, &Site{Host: host, Workspace: owner.Workspace}, f.Site(host))
}

func TestOfRacingVerificationsOneWins(t *testing.T) {
	f := newFixture(t)
	var racing sync.WaitGroup
	claims := []*Domain{f.add(owner, host), f.add(rival, host), f.add(admin, host)}
	codes := make([]fault.Code, len(claims))
	for i, d := range claims {
		racing.Go(func() {
			_, err := f.MarkVerified(t.Context(), admin, d.ID)
			codes[i] = fault.CodeOf(err)
		})
	}
	racing.Wait()
	assert.ElementsMatch(t, []fault.Code{"", fault.Invalid, fault.Invalid}, codes)
}

func TestDomainsNeedTheirScopeAndAnotherWorkspacesIsNotFound(t *testing.T) {
	f := newFixture(t)
	ctx, id, page := t.Context(), f.add(owner, host).ID, paging.Request{First: 10}
	code := func(_ any, err error) fault.Code { return fault.CodeOf(err) }
	for want, caller := range map[fault.Code]auth.Caller{fault.NotFound: rival, fault.Forbidden: reader, fault.Unauthenticated: {}} {
		assert.Equal(t, want, code(f.Update(ctx, caller, id, Edit{})))
		assert.Equal(t, want, code(f.Check(ctx, caller, id)))
		assert.Equal(t, want, fault.CodeOf(f.Remove(ctx, caller, id)))
	}
	assert.Equal(t, fault.NotFound, code(f.Get(ctx, rival, id)))
	assert.Equal(t, fault.Forbidden, code(f.Add(ctx, reader, host)))
	assert.Equal(t, fault.Forbidden, code(f.MarkVerified(ctx, owner, id)))
	assert.Equal(t, fault.Forbidden, code(f.ListAll(ctx, owner, "", page)))
	assert.Equal(t, fault.Forbidden, code(f.Update(ctx, owner, DefaultID, Edit{})))
	assert.Equal(t, fault.Invalid, fault.CodeOf(f.Remove(ctx, admin, DefaultID)))

	f.add(rival, host)
	ours, err := f.List(ctx, reader, page)
	require.NoError(t, err)
	require.Len(t, ours.Items, 1)
	assert.Equal(t, id, ours.Items[0].ID)
	all, err := f.ListAll(ctx, admin, "GO.example.org", page)
	require.NoError(t, err)
	assert.Len(t, all.Items, 2)
}

func TestEveryChangeIsAudited(t *testing.T) {
	f := newFixture(t)
	d := f.verified(owner, host)
	_, err := f.Update(t.Context(), owner, d.ID, Edit{AssetLinks: new("[]")})
	require.NoError(t, err)
	require.NoError(t, f.Remove(t.Context(), owner, d.ID))

	actions := func(page paging.Page[audit.Entry], err error) []audit.Action {
		require.NoError(t, err)
		return paging.Map(page, func(e audit.Entry) audit.Action { return e.Action }).Items
	}
	page := paging.Request{First: 10}
	assert.Equal(t, []audit.Action{actionRemoved, actionUpdated, actionVerified, actionAdded}, actions(f.audit.OfWorkspace(t.Context(), owner, page)))
	assert.Equal(t, []audit.Action{actionVerified}, actions(f.audit.OfInstallation(t.Context(), admin, page)))
}
