package main

import (
	"slices"
	"testing"

	"hopline/internal/dev/testenv"
)

func TestAWebhookGetsTheClicksAfterARestoreUnderNewIDs(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(privateEgress)
	p := s.partner("CLICKS_RECORDED")
	undone, later := s.mustCreate(vars{"url": "https://example.com/undone"}), s.mustCreate(vars{"url": "https://example.com/later"})
	heardOf := func(l shortLink) bool {
		return slices.ContainsFunc(p.received(), func(e event) bool { return e.Data.Clicks[0].Code == l.Code })
	}
	backup := in.backUp()
	s.location(undone.Code)
	p.await("clicks.recorded")

	_, s = restoreOver(s, backup)
	s.location(later.Code)
	// The partner keeps one event for each id, as a receiver that drops repeats does.
	testenv.Eventually(t, "the partner has both batches", func() bool { return heardOf(undone) && heardOf(later) })
}
