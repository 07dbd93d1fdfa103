package domain

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/wake"
)

func TestAServerServesOtherHostsOnlyOnceItHasReadThemAndThenFollowsChanges(t *testing.T) {
	f := newFixture(t)
	other := f.server()
	assert.Nil(t, other.Site(host))
	assert.Equal(t, &Site{}, other.Site("short.example.com:443"))

	var watching sync.WaitGroup
	watching.Go(func() { other.Watch(t.Context(), new(wake.Stream)) })
	t.Cleanup(watching.Wait)
	d := f.verified(owner, host)
	testenv.Eventually(t, "the domain is served", func() bool { return other.Serves(host) })
	assert.Equal(t, host, other.Site("GO.Example.org.:8080").Host)
	assert.Equal(t, &Site{}, other.Site("[::1]:8080"))
	require.NoError(t, f.Remove(t.Context(), owner, d.ID))
	testenv.Eventually(t, "the domain is gone", func() bool { return other.Site(host).Removed })
}

func TestOnlyAHostThatWasVerifiedStaysGoneUntilItIsVerifiedAgain(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.Remove(t.Context(), owner, f.add(owner, host).ID))
	assert.Equal(t, &Site{}, f.Site(host))

	d := f.verified(owner, host)
	require.NoError(t, f.Remove(t.Context(), owner, d.ID))
	_, err := f.Get(t.Context(), owner, d.ID)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	assert.NotEqual(t, d.RecordValue, f.add(owner, host).RecordValue)
	assert.True(t, f.Site(host).Removed)
	workspace, err := f.Owner(t.Context(), host)
	require.NoError(t, err)
	assert.Empty(t, workspace)

	f.verified(rival, host)
	require.NoError(t, f.Remove(t.Context(), owner, d.ID))
	fresh := f.server()
	require.NoError(t, fresh.Refresh(t.Context()))
	for _, s := range []*Store{f.Store, fresh} {
		assert.Equal(t, &Site{Host: host, Workspace: rival.Workspace}, s.Site(host))
	}
}

func TestSettingsAreServedOnceVerifiedAndCanBeCleared(t *testing.T) {
	f := newFixture(t)
	id := f.add(owner, host).ID
	_, err := f.Update(t.Context(), owner, id, Edit{
		RootURL: new("https://" + host + "/home"), NotFoundURL: new("example.org/404"), AppleAppSiteAssociation: new(`{"$a.b": 1}`),
	})
	require.NoError(t, err)
	assert.Equal(t, &Site{}, f.Site(host))
	f.verified(owner, host)
	want := Settings{RootURL: "https://" + host + "/home", NotFoundURL: "https://example.org/404", AppleAppSiteAssociation: `{"$a.b": 1}`}
	assert.Equal(t, want, f.Site(host).Settings)

	_, err = f.Update(t.Context(), owner, id, Edit{RootURL: new("")})
	require.NoError(t, err)
	want.RootURL = ""
	assert.Equal(t, want, f.Site(host).Settings)

	d, err := f.Update(t.Context(), admin, DefaultID, Edit{AssetLinks: new("[]")})
	require.NoError(t, err)
	assert.Equal(t, "short.example.com", d.Host)
	assert.Equal(t, &Site{Settings: Settings{AssetLinks: "[]"}}, f.Site("any.example.org"))
}

func TestBadSettingsAreRefusedByField(t *testing.T) {
	f := newFixture(t)
	id := f.add(owner, host).ID
	f.verified(rival, "other.example.org")
	for _, c := range []struct {
		field string
		code  fault.Code
		edit  Edit
	}{
		{"rootUrl", fault.InvalidURL, Edit{RootURL: new("javascript:alert(1)")}},
		{"rootUrl", fault.InvalidURL, Edit{RootURL: new("https://" + host + "/?a")}},
		{"notFoundUrl", fault.InvalidURL, Edit{NotFoundURL: new("https://other.example.org/x")}},
		{"notFoundUrl", fault.InvalidURL, Edit{NotFoundURL: new("https://short.example.com/s/x")}},
		{"assetLinks", fault.Invalid, Edit{AssetLinks: new("{}")}},
		{"appleAppSiteAssociation", fault.Invalid, Edit{AppleAppSiteAssociation: new("{<html>")}},
		{"assetLinks", fault.LimitExceeded, Edit{AssetLinks: new("[" + strings.Repeat(" ", maxFileBytes) + "]")}},
	} {
		_, err := f.Update(t.Context(), owner, id, c.edit)
		require.Equal(t, c.code, fault.CodeOf(err), c.field)
		assert.Equal(t, c.field, fault.All(err)[0].Field)
	}
}

func TestARedirectStopsWhenItComesToBeBlockedOrToLoop(t *testing.T) {
	f := newFixture(t, blocklist.Schema)
	id := f.verified(owner, host).ID
	edit := Edit{RootURL: new("https://bad.example.net/"), NotFoundURL: new("https://later.example.org/x")}
	_, err := f.Update(t.Context(), owner, id, edit)
	require.NoError(t, err)

	f.verified(owner, "later.example.org")
	assert.Equal(t, Settings{RootURL: *edit.RootURL}, f.Site(host).Settings)
	_, err = blocklist.NewAdmin(f.lists.(*blocklist.Lists), f.audit).Add(t.Context(), admin, blocklist.Block, "bad.example.net", "")
	require.NoError(t, err)
	require.NoError(t, f.lists.Sync(t.Context()))
	require.NoError(t, f.Refresh(t.Context()))
	assert.Empty(t, f.Site(host).Settings)
	_, err = f.Update(t.Context(), owner, id, edit)
	assert.Equal(t, fault.URLBlocked, fault.CodeOf(err))
}

func TestAProxyIsToldToCertifyTheBaseHostAndVerifiedDomainsOnly(t *testing.T) {
	f := newFixture(t)
	f.verified(owner, host)
	f.add(owner, "pending.example.org")
	require.NoError(t, f.Remove(t.Context(), owner, f.verified(owner, "old.example.org").ID))
	fresh := f.server()
	for name, want := range map[string]int{
		"GO.example.org": http.StatusOK, "short.example.com": http.StatusOK, "": http.StatusBadRequest,
		"pending.example.org": http.StatusNotFound, "old.example.org": http.StatusNotFound, "a." + host: http.StatusNotFound,
	} {
		response := httptest.NewRecorder()
		fresh.Ask(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/?domain="+name, http.NoBody))
		assert.Equal(t, want, response.Code, name)
	}
}

func TestFindingASiteAllocatesNothing(t *testing.T) { //nolint:paralleltest // Allocations are counted for the whole process.
	var s Store
	s.table.current.Store(s.sitesOf(map[string]*Domain{host: {Host: host, State: Verified}}))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		s.Site(host + ":8080")
		s.Site("short.example.com")
	}))
}
