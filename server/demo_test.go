package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/ops/demo"
)

// workspacesNamed returns the ids of the user's workspaces that have the name.
func (c *client) workspacesNamed(name string) (ids []string) {
	type memberships struct {
		Nodes []struct{ Workspace struct{ ID, Name string } }
	}
	for _, m := range ask[memberships](c, `{ it: memberships { nodes { workspace { id name } } } }`, nil).Nodes {
		if m.Workspace.Name == name {
			ids = append(ids, m.Workspace.ID)
		}
	}
	return ids
}

type demoStats struct {
	Clicks, UniqueVisitors, BotClicks, Conversions                                       int
	Timeline                                                                             []struct{ Clicks int }
	Referrers, Devices, Browsers, OperatingSystems, Countries, Cities, Sources, Variants []struct{ Name string }
}

func (c *client) demoStats() demoStats {
	return ask[demoStats](c, `{ it: stats {
		clicks uniqueVisitors botClicks conversions timeline { clicks } referrers { name } devices { name } browsers { name }
		operatingSystems { name } countries { name } cities { name } sources { name } variants { name }
	} }`, nil)
}

func TestTheDemoFillsAWorkspaceOfItsOwnOnce(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server()
	owner := s.owner("owner@example.com")

	said, err := in.command("demo", "--user", "Owner@example.com")
	require.NoError(t, err)
	assert.Contains(t, said, "Made up 34 links")
	assert.Contains(t, said, "/app/ as owner@example.com")
	ids := owner.workspacesNamed(demo.Name)
	require.Len(t, ids, 1)
	inDemo := owner.in(ids[0])

	got := inDemo.demoStats()
	assert.Greater(t, got.Clicks, got.UniqueVisitors)
	assert.Positive(t, got.BotClicks)
	var days int
	for _, bucket := range got.Timeline {
		days += min(bucket.Clicks, 1)
	}
	assert.InDelta(t, demo.Days, days, 1)
	for _, slices := range [][]struct{ Name string }{
		got.Referrers, got.Devices, got.Browsers, got.OperatingSystems, got.Countries, got.Sources, got.Variants,
	} {
		assert.Greater(t, len(slices), 1)
	}
	assert.Equal(t, []struct{ Name string }{{"(unknown)"}}, got.Cities, "a default installation knows no cities")
	assert.Positive(t, got.Conversions)
	inDemo.answers(`{"breakdown": [{"name": "paid"}, {"name": "email"}, {"name": "sms"}, {"name": "qr"}, {"name": "(other)"}]}`,
		`{ it: stats(tag: "summer-sale") { breakdown(dimension: CHANNEL, first: 4) { name } } }`)
	links := ask[struct {
		Nodes []struct{ ID, Code, URL, Status string }
	}](inDemo, `{ it: links(first: 100) { nodes { id code url status } } }`, nil).Nodes
	statuses := map[string]int{}
	for _, l := range links {
		statuses[l.Status]++
		assert.Regexp(t, `^https://example\.(com|org|net)/`, l.URL)
		assert.True(t, strings.HasSuffix(l.Code, "-"+strings.ToLower(ids[0][:4])), l.Code)
	}
	assert.Equal(t, map[string]int{"ACTIVE": 31, "EXPIRED": 2, "DISABLED": 1}, statuses)
	assert.True(t, strings.HasPrefix(s.location(links[0].Code, "Purpose", "prefetch"), links[0].URL))
	for _, other := range []*client{owner.client, s.client} {
		assert.Zero(t, other.linkCount())
		assert.Zero(t, other.demoStats().Clicks)
	}

	_, err = in.command("demo", "--user", "owner@example.com")
	require.NoError(t, err)
	inDemo.update(links[0].ID, vars{"title": "Edited"})
	inDemo.must(`deleteLink(id: "` + links[1].ID + `")`)
	later := *in
	later.now = func() time.Time { return time.Now().Add(48 * time.Hour) }
	said, err = later.command("demo", "--user", "owner@example.com")
	require.NoError(t, err)
	assert.Contains(t, said, "there already")
	assert.Equal(t, ids, owner.workspacesNamed(demo.Name))
	assert.Equal(t, len(links)-1, inDemo.linkCount())
	assert.Equal(t, [2]int{got.Clicks, got.Conversions}, [2]int{inDemo.demoStats().Clicks, inDemo.demoStats().Conversions})
	inDemo.answers(`{"nodes": [{"tag": "summer-sale"}]}`, `{ it: sharedReports { nodes { tag } } }`)
	assert.Len(t, ask[struct{ Nodes []struct{ ID string } }](inDemo, `{ it: bundles { nodes { id } } }`, nil).Nodes, 1)
}

func TestTheDemoIsTheFirstAdminsUnlessAUserIsNamed(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	_, err := in.command("demo")
	require.ErrorContains(t, err, "There is no admin yet")
	in.server(noWorker)
	_, err = in.command("demo", "--user", "nobody@example.com")
	require.ErrorContains(t, err, "No user has the e-mail address nobody@example.com")

	assert.Equal(t, map[bool]int{true: 1, false: 1}, atOnce(2, func(int) bool {
		said, err := in.command("demo")
		assert.NoError(t, err)
		assert.Contains(t, said, "as admin@localhost")
		return strings.Contains(said, "Made up 34 links")
	}), "of two runs at once, one does the work")
}
