package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
)

type feedPage struct {
	Nodes []struct {
		Code, ExternalID, LinkID, Referrer string
		Bot                                bool
	}
	PageInfo struct{ EndCursor string }
}

const pollClicks = `query($after: String, $tag: String, $linkId: ID) {
  it: clicks(after: $after, tag: $tag, linkId: $linkId) { nodes { code externalId linkId referrer bot } pageInfo { endCursor } } }`

func TestAPartnerPollsForClicksAndRanksLinks(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	offer := s.mustCreate(vars{"url": "https://example.com/", "alias": "offer", "externalId": "customer-7", "tags": []string{"sms"}})
	s.mustCreate(vars{"url": "https://example.com/", "alias": "other"})
	for _, code := range []string{"offer", "other", "other"} {
		s.location(code, "Referer", "https://example.org/")
	}
	s.awaitVisits("other", 2)

	page := ask[feedPage](s.client, pollClicks, vars{"tag": "sms"})
	require.Len(t, page.Nodes, 1)
	first := page.Nodes[0]
	assert.Equal(t, []any{"offer", "customer-7", offer.ID, "example.org", false}, []any{first.Code, first.ExternalID, first.LinkID, first.Referrer, first.Bot})

	require.Empty(t, s.update(offer.ID, vars{"alias": "deal"}).UserErrors)
	s.location("deal", "User-Agent", "WhatsApp/2.23.20.0")
	testenv.Eventually(t, "the next poll has the new click", func() bool {
		page = ask[feedPage](s.client, pollClicks, vars{"tag": "sms", "after": page.PageInfo.EndCursor})
		return len(page.Nodes) > 0
	})
	require.Len(t, page.Nodes, 1)
	assert.Equal(t, []any{"deal", true}, []any{page.Nodes[0].Code, page.Nodes[0].Bot})
	assert.Len(t, ask[feedPage](s.client, pollClicks, vars{"linkId": offer.ID}).Nodes, 2)

	code, message := s.try(pollClicks, vars{"linkId": "not an id"}, nil)
	assert.Equal(t, "BAD_REQUEST", code, "a malformed id must not mean the whole workspace")
	assert.Contains(t, message, "no such link")

	type entry struct {
		Clicks int
		Link   struct{ Code string }
	}
	top := ask[struct{ Entries []entry }](s.client, `{ it: topLinks { entries { clicks link { code } } } }`, nil)
	assert.Equal(t, []entry{{2, struct{ Code string }{"other"}}, {1, struct{ Code string }{"deal"}}}, top.Entries)
}

func TestRebuildStatsCorrectsAndNamesADifference(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server()
	s.mustCreate(vars{"url": "https://example.com/", "alias": "docs"})
	s.location("docs")
	testenv.Eventually(t, "the workspace has the click", func() bool {
		return ask[struct{ Clicks int }](s.client, `{ it: stats { clicks } }`, nil).Clicks == 1
	})
	_, err := in.db().Collection("click_heads").UpdateByID(t.Context(), " docs", bson.M{"$set": bson.M{"people": 40}})
	require.NoError(t, err)

	out, err := in.command("rebuild-stats")
	require.NoError(t, err)
	assert.Regexp(t, `link docs, totals: stored 40 clicks.*; counted 1 clicks`, out)
	assert.Contains(t, out, "checked: 2. Differences corrected: 1.")
	assert.Equal(t, 1, ask[struct{ ClickCount int }](s.client, `{ it: link(code: "docs") { clickCount } }`, nil).ClickCount)
}

func TestTheWorkerErasesAnErasedLinksClicks(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server()
	gone := s.mustCreate(vars{"url": "https://example.com/", "alias": "gone"})
	s.location("gone")
	s.awaitVisits("gone", 1)
	s.mustEach("deleteLinks", gone.ID)
	s.mustEach("eraseLinks", gone.ID)

	heads := in.db().Collection("click_heads")
	testenv.Eventually(t, "the link's clicks are erased", func() bool {
		return heads.FindOne(t.Context(), bson.M{"_id": " gone", "erased": true, "tail": nil}).Err() == nil
	})
	assert.Equal(t, 1, ask[struct{ Clicks int }](s.client, `{ it: stats { clicks } }`, nil).Clicks)
}
