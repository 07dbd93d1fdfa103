package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func (in *installation) backUp() (path string) {
	path = filepath.Join(in.t.TempDir(), "backup")
	require.NoError(in.t, in.run("backup", path))
	return path
}

// restoreOver stops a server, and starts another on a new installation that is filled from the backup.
func restoreOver(old *server, backup string) (*installation, *server) {
	require.NoError(old.t, old.stop())
	in := migrated(old.t)
	require.NoError(old.t, in.run("restore", backup))
	return in, in.server(privateEgress)
}

// feedCursor is a place in a link's feed, or with no link in the workspace's.
type feedCursor struct {
	link any
	text string
}

// visitAndMark visits a link n times, and returns the ends of its feed and of the workspace's.
func (c *client) visitAndMark(l shortLink, n int) (ends []feedCursor) {
	before := c.stats(l.Code, "UTC").Clicks
	for range n {
		c.location(l.Code)
	}
	c.awaitVisits(l.Code, before+n)
	for _, link := range []any{l.ID, nil} {
		latest := ask[struct{ LatestCursor string }](c, `query($link: ID) { it: clicks(linkId: $link) { latestCursor } }`, vars{"link": link})
		ends = append(ends, feedCursor{link, latest.LatestCursor})
	}
	return ends
}

// clicksAfter returns how many clicks follow each cursor, or the code with which it is refused.
func (c *client) clicksAfter(cursors []feedCursor) (answers []any) {
	for _, cursor := range cursors {
		var got struct{ It feedPage }
		code, _ := c.try(`query($link: ID, $after: String) { it: clicks(linkId: $link, after: $after) { nodes { linkId } } }`,
			vars{"link": cursor.link, "after": cursor.text}, &got)
		if code != "" {
			answers = append(answers, code)
		} else {
			answers = append(answers, len(got.It.Nodes))
		}
	}
	return answers
}

func TestACursorFromAfterABackupIsRefusedForGood(t *testing.T) {
	t.Parallel()
	refused := []any{"BAD_REQUEST", "BAD_REQUEST"}
	in := migrated(t)
	s := in.server()
	busy, unclicked := s.mustCreate(vars{"url": "https://example.com/busy"}), s.mustCreate(vars{"url": "https://example.com/new"})
	kept := s.visitAndMark(busy, 2)
	first := in.backUp()
	undone, undoneFirstClick := s.visitAndMark(busy, 1), s.visitAndMark(unclicked, 1)

	in, s = restoreOver(s, first)
	assert.Equal(t, refused, s.clicksAfter(undone))
	s.visitAndMark(unclicked, 2)
	between := s.visitAndMark(busy, 3)
	assert.Equal(t, refused, s.clicksAfter(undone), "also once the feed has grown past it")
	assert.Equal(t, refused, s.clicksAfter(undoneFirstClick))
	assert.Equal(t, []any{3, 5}, s.clicksAfter(kept))

	second := in.backUp()
	undoneAgain := s.visitAndMark(busy, 1)
	_, s = restoreOver(s, second)
	s.visitAndMark(busy, 2)
	assert.Equal(t, refused, s.clicksAfter(undone), "also after a second restore")
	assert.Equal(t, refused, s.clicksAfter(undoneAgain))
	assert.Equal(t, []any{2, 2}, s.clicksAfter(between))
	assert.Equal(t, []any{5, 7}, s.clicksAfter(kept))

	_, s = restoreOver(s, first)
	s.visitAndMark(busy, 6)
	assert.Equal(t, refused, s.clicksAfter(between), "also when the same file is restored again")
	assert.Equal(t, []any{6, 6}, s.clicksAfter(kept))
}

func TestRestoreSaysWhatMustBeRedone(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.now = testenv.NewClock(time.Date(2030, 5, 6, 7, 8, 9, 0, time.UTC)).Now
	out, err := migrated(t).command("restore", in.backUp())
	require.NoError(t, err)
	for _, want := range []string{"2030-05-06T07:08:09Z", "block", "API keys", "password", "alias", "click limit", "cursor", "spool"} {
		assert.Contains(t, out, want)
	}
}
