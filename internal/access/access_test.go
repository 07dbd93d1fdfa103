package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/access"
	"hopline/internal/fault"
)

func TestNobodyIsUnauthenticatedWhateverTheScopes(t *testing.T) {
	t.Parallel()
	nobody := access.Caller{Scopes: access.AllScopes()}
	assert.Equal(t, fault.Unauthenticated, fault.CodeOf(nobody.Require(access.ReadLinks)))
}

func TestAMissingScopeIsForbiddenByName(t *testing.T) {
	t.Parallel()
	reader := access.Caller{ID: "key", Workspace: "w", Scopes: []access.Scope{access.ReadLinks}}

	assert.NoError(t, reader.Require(access.ReadLinks))
	err := reader.Require(access.ReadStats)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	assert.ErrorContains(t, err, "stats:read")
}

func TestAContextCarriesItsCallerOrNobody(t *testing.T) {
	t.Parallel()
	caller := access.Caller{ID: "key", Workspace: "w", Scopes: access.AllScopes()}

	assert.Equal(t, caller, access.From(access.With(t.Context(), caller)))
	assert.Zero(t, access.From(t.Context()))
}

func TestNoWorkspaceCanGrantTheAdminScope(t *testing.T) {
	t.Parallel()
	assert.NotContains(t, access.AllScopes(), access.Admin)
}

func TestAKeyIsNoUser(t *testing.T) {
	t.Parallel()
	assert.Equal(t, fault.Unauthenticated, fault.CodeOf(access.Caller{}.RequireUser()))
	assert.Equal(t, fault.Forbidden, fault.CodeOf(access.Caller{ID: "key", Scopes: access.AllScopes()}.RequireUser()))
	assert.NoError(t, access.Caller{ID: "user", User: "u"}.RequireUser())
}

func TestARefusalNamesWhatStandsInTheWay(t *testing.T) {
	t.Parallel()
	suspended := access.Caller{ID: "user", Workspace: "w", Suspended: true}
	assert.ErrorIs(t, suspended.Require(access.ReadLinks), access.ErrSuspended)
	assert.ErrorContains(t, suspended.Require(access.Admin), "installation:admin")
	assert.ErrorContains(t, access.Caller{ID: "user"}.Require(access.ReadLinks), "no workspace")
}
