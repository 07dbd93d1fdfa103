package workspace_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
)

func (s *server) offer(key string) bool {
	s.t.Helper()
	taken, err := s.EnsureAdminKey(s.t.Context(), key)
	require.NoError(s.t, err)
	return taken
}

func TestProcessesThatStartTogetherShareOneWorkspaceAndOneKey(t *testing.T) {
	t.Parallel()
	first := install(t, generatedKey)
	for _, name := range []string{"installation", "workspaces"} {
		require.NoError(t, first.options.DB.Collection(name).Drop(t.Context()))
	}
	servers := make([]*server, 10)
	var shown atomic.Pointer[string]
	var starting sync.WaitGroup
	for i := range servers {
		starting.Go(func() {
			servers[i] = first.another()
			if key := workspace.NewKey(); servers[i].offer(key) {
				assert.Nil(t, shown.Swap(&key), "only one process shows a key")
			}
		})
	}
	starting.Wait()

	admin := servers[0].as(*shown.Load())
	assert.Regexp(t, `^[A-Za-z0-9]+$`, admin.Workspace)
	assert.Equal(t, append(auth.AllScopes(), auth.Admin), admin.Scopes)
	assert.Equal(t, auth.Quota{Account: "workspace:" + string(admin.Workspace)}, admin.Quota)
	for _, s := range servers {
		assert.Equal(t, admin, s.as(*shown.Load()))
	}
	workspaces, err := servers[0].AllWorkspaces(t.Context(), admin, all)
	require.NoError(t, err)
	assert.Len(t, workspaces.Items, 2, "the default one, and that of anonymous links")
}

func TestTheWorkspaceKeepsItsCreationTime(t *testing.T) {
	t.Parallel()
	s := install(t)
	created := s.clock.Now()
	s.clock.Advance(time.Hour)

	workspace, err := s.another().Current(t.Context(), s.admin())
	require.NoError(t, err)
	assert.Equal(t, created, workspace.CreatedAt)
}

func TestOnlyTheKeyItselfAuthenticates(t *testing.T) {
	t.Parallel()
	s := install(t, generatedKey)
	assertFault(t, s.try("", ""), fault.Unauthenticated, "")

	key := workspace.NewKey()
	require.True(t, s.offer(key))
	assert.GreaterOrEqual(t, len(key), 32)
	assert.True(t, s.offer(key), "an offer whose answer was lost can be repeated")
	for _, wrong := range []string{"", key[:len(key)-1], key + "x", strings.ToUpper(key), "a.b.c"} {
		assertFault(t, s.try(wrong, ""), fault.Unauthenticated, "")
	}
	assertNotStored(t, s.options.DB, key)

	require.NoError(t, s.options.DB.Drop(t.Context()))
	assert.NoError(t, s.try(key, ""), "checking the admin key reads no store")
}

func TestAConfiguredKeyTakesThePlaceOfTheGeneratedOne(t *testing.T) {
	t.Parallel()
	s, generated := install(t), workspace.NewKey()
	assert.False(t, s.offer(generated), "none is generated beside it")
	require.True(t, s.another(generatedKey).offer(generated))

	configured := s.another()
	assert.NoError(t, configured.try(configuredKey, ""))
	assert.Error(t, configured.try(generated, ""))
	assert.NoError(t, s.another(generatedKey).try(generated, ""), "it works again once the setting is gone")
}

func TestAReplacedKeyReachesARunningServer(t *testing.T) {
	t.Parallel()
	s, lost := install(t, generatedKey).watch(), workspace.NewKey()
	require.True(t, s.offer(lost))

	fresh, err := workspace.ReplaceAdminKey(t.Context(), s.options.DB, s.clock.Now())
	require.NoError(t, err)

	testenv.Eventually(t, "the new key works", func() bool { return s.try(fresh, "") == nil })
	assert.Error(t, s.try(lost, ""))
}
