package link

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLastRowOfAnImportDecidesALinksDestination(t *testing.T) {
	f := newSite(t).server(t)
	land := func(run int64, arrivals ...Arrival) {
		importer, err := NewImporter(f.ctx, f.Store, f.caller, ImportOptions{Run: run << 40, Update: true})
		require.NoError(t, err)
		batch, err := importer.Check(f.ctx, arrivals)
		require.NoError(t, err)
		_, err = importer.Land(f.ctx, batch)
		require.NoError(t, err)
	}
	row := func(n int, path string, codes ...string) Arrival {
		return Arrival{Edit: Edit{Settings: Settings{URL: page + path}}, Row: n, Codes: codes}
	}
	first, second := row(1, "/first", "twice"), row(2, "/second", "twice")

	land(2, first, second)
	landed := f.get(Key("", "twice"))
	require.Equal(t, second.URL, landed.URL)
	land(2, first, second)
	land(2, first)
	assert.Equal(t, landed, f.get(landed.ID), "a batch that is repeated, even after a later one")

	land(1, first)
	assert.Equal(t, first.URL, f.get(landed.ID).URL, "another import")

	land(3, row(1, "/other", "other", "shared"), row(2, "/waits", "twice", "shared"), row(3, "/last", "twice"))
	assert.Equal(t, page+"/last", f.get(landed.ID).URL, "a row that waits for a further code is not overtaken")
}
