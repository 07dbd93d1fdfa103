package autotls

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/domain/acmetest"
	"hopline/internal/link/domain/domaintest"
)

func TestAnErasedWorkspacesCertificatesGoUnlessAnotherHasTheHostNow(t *testing.T) {
	t.Parallel()
	const own, handedOn = "own.example.net", "handed-on.example.net"
	db, s, ctx := migrated(t), newServer(t), t.Context()
	authority := acmetest.New(t, domaintest.NewDNS(t).Addr, port(s.plain), port(s.secure))
	s.start(t, db, authority)
	s.add(t, own, true)
	former := s.add(t, handedOn, true)
	for _, host := range []string{own, handedOn} {
		_, err := s.handshake(ctx, host, authority.Issued)
		require.NoError(t, err)
	}
	require.NoError(t, s.domains.Remove(ctx, admin, former))
	heir := admin
	heir.Workspace = "heir"
	claim, err := s.domains.Add(ctx, heir, handedOn)
	require.NoError(t, err)
	_, err = s.domains.MarkVerified(ctx, heir, claim.ID)
	require.NoError(t, err)

	_, err = s.domains.EraseWorkspace(ctx, admin.Workspace)
	require.NoError(t, err)
	done, err := EraseWorkspace(ctx, db, s.domains, admin.Workspace)
	require.NoError(t, err)
	assert.True(t, done)

	keys, err := s.storage.List(ctx, "", true)
	require.NoError(t, err)
	assert.NotContains(t, strings.Join(keys, " "), own)
	assert.Contains(t, strings.Join(keys, " "), handedOn+".key")
}
