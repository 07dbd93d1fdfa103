package child

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAChildIsScheduledApartFromItsParent(t *testing.T) {
	t.Parallel()
	p, err := Start(t.Context(), Spec{Name: "server", Dir: t.TempDir(), Path: "sleep", Args: []string{"60"}})
	require.NoError(t, err)
	t.Cleanup(p.Kill)
	pid := p.cmd.Process.Pid

	session, err := unix.Getsid(pid)
	require.NoError(t, err)
	assert.Equal(t, pid, session)

	parent, err := unix.SchedGetAttr(0, 0)
	require.NoError(t, err)
	if parent.Runtime == 0 {
		t.Skip("this kernel lets no process choose its time slice")
	}
	attr, err := unix.SchedGetAttr(pid, 0)
	require.NoError(t, err)
	assert.EqualValues(t, shortestSlice, attr.Runtime)
	assert.Equal(t, parent.Nice, attr.Nice)
}
