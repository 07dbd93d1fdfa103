package ledger

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/link"
)

// clickedLinks returns two links with clicks in summaries, chunks and tails.
func (f *fixture) clickedLinks() (first, second link.ID) {
	first, second = f.newLink(), f.newLink()
	for i, n := range []int{20, 2} {
		start := now.Add(time.Duration(i-5)*time.Hour + 1234*time.Millisecond)
		clicks := clicksAt(first, start, 7*time.Minute, n)
		clicks[0].Alias = "secret-name"
		f.send(clicks, clicksAt(second, start.Add(time.Second), time.Minute, n-1))
		f.fold()
	}
	return first, second
}

func (f *fixture) eraseLink(id link.ID) {
	require.NoError(f.t, f.links.Delete(f.t.Context(), f.owner, id, nil))
	refusals, err := f.links.Erase(f.t.Context(), f.owner, []link.ID{id})
	require.NoError(f.t, err)
	require.Equal(f.t, []error{nil}, refusals)
}

// requireErased checks that nothing is stored under the link, and that its workspace still has every click.
func (f *fixture) requireErased(t *testing.T, id link.ID) {
	head := f.head(OfLink(id))
	assert.Equal(t, &Head{
		Stream: OfLink(id), Workspace: f.owner.Workspace, Round: head.Round, Erased: true, Totals: Totals{FirstPerson: head.FirstPerson},
	}, head)
	assert.Empty(t, documentsOf[Chunk](f, f.chunks, OfLink(id)))
	assert.Empty(t, documentsOf[Summary](f, f.summaries, OfLink(id)))

	want := slices.Clone(f.sent[f.workspace()])
	for i, c := range want {
		if c.Link == id {
			want[i] = click.Click{At: c.At - c.At%Minute, Visitor: c.Visitor, Bot: c.Bot, Traits: c.Traits}
		}
	}
	head = f.head(f.workspace())
	stored := f.read(head)
	require.Equal(t, withoutPositions(want), withoutPositions(stored))
	assert.EqualValues(t, len(want), head.People+head.Bots)
	f.requireSummaries(t, head, stored[:head.Summarised])

	waiting, err := f.links.AwaitingErasure(t.Context(), 1)
	require.NoError(t, err)
	assert.Empty(t, waiting)
}

func TestErasureFinishesAfterACrashAtAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n, crashed := 1, true; crashed; n++ {
		f.newWorkspace()
		gone, kept := f.clickedLinks()
		f.eraseLink(gone)
		crashed = f.crashes(n, f.EraseDeleted)
		require.True(t, crashed || n > 8, "an erasure has more writes than %d", n)
		require.NoError(t, f.EraseDeleted(t.Context()))

		f.requireErased(t, gone)
		f.sent = map[Stream][]click.Click{OfLink(kept): f.sent[OfLink(kept)]}
		f.requireCountedOnce(t)
	}
	assert.Empty(t, f.differences())
}

func TestAClickThatArrivesAfterErasureIsKeptOnlyAnonymised(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	gone, _ := f.clickedLinks()
	f.eraseLink(gone)
	require.NoError(t, f.EraseDeleted(t.Context()))
	for _, n := range []int{1, 20} {
		f.send(clicksAt(gone, now.Add(time.Duration(n)*time.Second), time.Second, n))
		f.fold()
		f.requireErased(t, gone)
	}
	clicked, err := f.FirstClicked(t.Context(), f.owner.Workspace, 0, now.UnixMilli())
	require.NoError(t, err)
	assert.EqualValues(t, 2, clicked, "the workspace still counts it among its clicked links")
}

func TestALinkInTheTrashKeepsItsClicks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	trashed, _ := f.clickedLinks()
	require.NoError(t, f.links.Delete(t.Context(), f.owner, trashed, nil))
	require.NoError(t, f.EraseDeleted(t.Context()))
	f.requireCountedOnce(t)
}
