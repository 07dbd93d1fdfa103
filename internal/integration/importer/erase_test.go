package importer

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/integration/mention"
)

func (s *site) assertNothingStored() {
	s.t.Helper()
	for _, in := range []*mongo.Collection{s.imports, s.chunks, s.reports, s.links.DryRuns} {
		left, err := in.CountDocuments(s.t.Context(), bson.M{})
		require.NoError(s.t, err)
		assert.Zero(s.t, left, in.Name())
	}
}

// interrupting calls itself when it is read, and has no bytes.
type interrupting func()

func (call interrupting) Read([]byte) (int, error) {
	call()
	return 0, io.EOF
}

func TestErasureLeavesNothingOfAnUploadOrARunThatIsUnderWay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	erase := func() bool {
		done, err := s.EraseWorkspace(t.Context(), s.caller.Workspace)
		assert.NoError(t, err)
		return done
	}

	half := "url\n" + strings.Repeat("https://example.com/\n", chunkSize/10)
	_, err := s.Upload(t.Context(), s.caller, "links.csv", "",
		io.MultiReader(strings.NewReader(half), interrupting(func() { assert.True(t, erase()) }), strings.NewReader(half)))
	require.Error(t, err)
	s.assertNothingStored()

	s.start(s.upload(numbered("a", 20)).ID, Settings{DryRun: true})
	batches := 0
	s.onRecheck(func() error {
		if batches++; batches < 3 {
			return nil
		}
		assert.False(t, erase(), "it waits for the worker")
		return auth.ErrLapsed
	})
	require.NoError(t, s.work(t.Context()))
	assert.Equal(t, 3, batches)
	assert.True(t, erase())
	s.assertNothingStored()
}

func TestAUsersAddressIsFoundInEveryKindOfFile(t *testing.T) {
	t.Parallel()
	const address = "ada@example.com"
	s := newSite(t)
	s.upload(numbered("a", chunkSize/20) + "https://example.com/," + address + "\n")
	s.upload(`{"url": "https://example.com/", "metadata": {"by": "` + address + `"}}`)
	s.upload(workbook(t, textCells("url", "by"), textCells("https://example.com/", address)))

	done, err := s.EraseUser(t.Context(), "user:ada", mention.Addresses{address}, []auth.WorkspaceID{s.caller.Workspace})
	require.NoError(t, err)
	assert.True(t, done)
	s.assertNothingStored()
}
