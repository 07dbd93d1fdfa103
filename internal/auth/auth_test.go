package auth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

func TestNobodyIsUnauthenticatedWhateverTheScopes(t *testing.T) {
	t.Parallel()
	nobody := auth.Caller{Scopes: auth.AllScopes()}
	assert.Equal(t, fault.Unauthenticated, fault.CodeOf(nobody.Require(auth.ReadLinks)))
}

func TestAMissingScopeIsForbiddenByName(t *testing.T) {
	t.Parallel()
	reader := auth.Caller{ID: "key", Workspace: "w", Scopes: []auth.Scope{auth.ReadLinks}}

	assert.NoError(t, reader.Require(auth.ReadLinks))
	err := reader.Require(auth.ReadStats)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	assert.ErrorContains(t, err, "stats:read")
}

func TestAContextCarriesItsCallerOrNobody(t *testing.T) {
	t.Parallel()
	caller := auth.Caller{ID: "key", Workspace: "w", Scopes: auth.AllScopes()}

	assert.Equal(t, caller, auth.From(auth.With(t.Context(), caller)))
	assert.Zero(t, auth.From(t.Context()))
}

func TestNoWorkspaceCanGrantTheAdminScope(t *testing.T) {
	t.Parallel()
	assert.NotContains(t, auth.AllScopes(), auth.Admin)
}

func TestAKeyIsNoUser(t *testing.T) {
	t.Parallel()
	assert.Equal(t, fault.Unauthenticated, fault.CodeOf(auth.Caller{}.RequireUser()))
	assert.Equal(t, fault.Forbidden, fault.CodeOf(auth.Caller{ID: "key", Scopes: auth.AllScopes()}.RequireUser()))
	assert.NoError(t, auth.Caller{ID: "user", User: "u"}.RequireUser())
}

func TestARefusalNamesWhatStandsInTheWay(t *testing.T) {
	t.Parallel()
	suspended := auth.Caller{ID: "user", Workspace: "w", Suspended: true}
	assert.ErrorIs(t, suspended.Require(auth.ReadLinks), auth.ErrSuspended)
	assert.ErrorContains(t, suspended.Require(auth.Admin), "installation:admin")
	assert.ErrorContains(t, auth.Caller{ID: "user"}.Require(auth.ReadLinks), "no workspace")
}
