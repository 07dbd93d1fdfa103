package linktest

import (
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
)

// Reached returns the link that a visit to a path on the default domain would meet, or "".
func (f *Fixture) Reached(path string) link.ID {
	f.T.Helper()
	key := link.Key("", path)
	targets, err := f.Visited(f.Ctx, []link.ID{key})
	require.NoError(f.T, err)
	return targets[key].ID
}
