package main

import (
	"errors"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/dev/harness"
)

const (
	oldURL = "https://example.com/old"
	newURL = "https://example.com/new"
)

func at(millis int64) time.Time { return time.UnixMilli(1_700_000_000_000 + millis) }

// editedLink is made at 0, and edited between 1,000 and 1,010 ms.
func editedLink(id string) *entry {
	return &entry{id: id, code: id, versions: []version{{oldURL, at(0), at(10)}, {newURL, at(1000), at(1010)}}}
}

func TestTheFindingsOnAVisit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		start, took    int64
		status         int
		location       string
		down           component
		faults, delays int
	}{
		"the latest destination":         {start: 5000, status: 302, location: newURL},
		"an old one within a second":     {start: 2000, status: 302, location: oldURL},
		"an old one after it":            {start: 2100, status: 302, location: oldURL, delays: 1},
		"an old one without Redis":       {start: 9000, status: 302, location: oldURL, down: redisDB},
		"an old one after 10 s of that":  {start: 12000, status: 302, location: oldURL, down: redisDB, delays: 1},
		"an old one without MongoDB":     {start: 12000, status: 302, location: oldURL, down: mongoDB},
		"an old one after MongoDB is up": {start: 22000, status: 302, location: oldURL, down: mongoDB, delays: 1},
		"another link's":                 {start: 5000, status: 302, location: "https://example.com/other", faults: 1},
		"one not yet sent":               {start: 500, status: 302, location: newURL, faults: 1},
		"gone, though never deleted":     {start: 5000, status: 410, faults: 1},
		"404 without MongoDB":            {start: 5000, status: 404, down: mongoDB, faults: 1},
		"503 without MongoDB":            {start: 5000, status: 503, down: mongoDB},
		"503 without Redis":              {start: 5000, status: 503, down: redisDB, delays: 1},
		"slow without Redis":             {start: 5000, took: 101, status: 302, location: newURL, down: redisDB, delays: 1},
		"no answer from a live server":   {start: 5000, delays: 1},
		"no answer from a killed server": {start: 5000, down: "server"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var v findings
			v.checkAnswers(&history{
				visits:  []visit{{editedLink("a"), "server", at(c.start), at(c.start + c.took), c.status, c.location}},
				outages: []outage{{c.down, at(1500), at(20000)}},
			})
			assert.Len(t, v.faults, c.faults)
			assert.Len(t, v.delays, c.delays)
		})
	}
}

func TestAWriteMayFailOnlyAsUnavailableAndSoon(t *testing.T) {
	t.Parallel()
	refusal := &harness.APIError{}
	refusal.Extensions.Code = "UNAVAILABLE"
	var v findings
	v.checkAnswers(&history{
		outages: []outage{{mongoDB, at(0), at(10000)}},
		failures: []failure{
			{"server", at(0), at(4000), refusal},
			{"server", at(0), at(6000), refusal},
			{"server", at(11000), at(11001), refusal},
			{"server", at(0), at(1), errors.New("connection reset")},
		},
	})
	assert.Len(t, v.faults, 1)
	assert.Len(t, v.delays, 2)
}

func TestTheFindingsOnTheRecords(t *testing.T) {
	t.Parallel()
	a, b := editedLink("a"), editedLink("b")
	l := &history{links: []*entry{a, b}, visits: []visit{
		{link: a, status: http.StatusFound}, {link: a}, {link: b, status: http.StatusFound}, {link: b, status: http.StatusGone},
	}}
	clicks := func(n int) stored { return stored{URL: newURL, ClickCount: n} }
	for name, c := range map[string]struct {
		links                               map[string]stored
		total, mayLose, lost, twice, faults int
	}{
		"exact":                        {links: map[string]stored{"a": clicks(1), "b": clicks(1)}, total: 2},
		"an unanswered visit counted":  {links: map[string]stored{"a": clicks(2), "b": clicks(1)}, total: 3},
		"one lost and one twice":       {links: map[string]stored{"a": clicks(0), "b": clicks(2)}, total: 2, lost: 1, twice: 1, faults: 2},
		"a loss that is allowed":       {links: map[string]stored{"a": clicks(0), "b": clicks(1)}, total: 1, mayLose: 1, lost: 1},
		"twice in the workspace alone": {links: map[string]stored{"a": clicks(1), "b": clicks(1)}, total: 3, twice: 1, faults: 1},
		"a link missing":               {links: map[string]stored{"a": clicks(1)}, total: 2, faults: 1},
		"a link too many":              {links: map[string]stored{"a": clicks(1), "b": clicks(1), "c": {}}, total: 2, faults: 1},
		"an edit lost":                 {links: map[string]stored{"a": clicks(1), "b": {URL: oldURL, ClickCount: 1}}, total: 2, faults: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var v findings
			v.checkRecords(l, c.links, c.total, c.mayLose)
			assert.Equal(t, []int{c.lost, c.twice}, []int{v.lost, v.twice})
			assert.Len(t, v.faults, c.faults)
		})
	}
}

func TestTheSearchFindsAnAddressButNotItsNetwork(t *testing.T) {
	t.Parallel()
	for _, address := range testVisitors {
		raw := address.As16()
		assert.True(t, revealsVisitor([]byte("client="+address.String()+" ")))
		assert.True(t, revealsVisitor(raw[:]))
		assert.False(t, revealsVisitor([]byte(netip.PrefixFrom(address, 24).Masked().String())))
	}
}
