package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADomainThatIsAddedAgainHasItsSettings(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	id := s.vouchFor(brand)
	s.must(fmt.Sprintf(`updateDomain(id: %q, input: {rootUrl: "https://example.com/home"})`, id))
	s.must(fmt.Sprintf(`removeDomain(id: %q)`, id))
	assert.Equal(t, http.StatusGone, s.at(brand).get("/").status)

	s.vouchFor(brand)
	assert.Equal(t, "https://example.com/home", s.at(brand).location(""))
}

func TestALinkOnARemovedDomainSaysSo(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	id := s.vouchFor(brand)
	s.mustCreate(vars{"url": "https://example.com/", "domain": brand, "alias": "branded"})
	s.mustCreate(vars{"url": "https://example.com/", "alias": "plain"})
	with := func(status string) []shortLink {
		return ask[struct{ Nodes []shortLink }](s.client, `{ it: links(filter: {status: `+status+`}) { nodes { code status } } }`, nil).Nodes
	}

	s.must(fmt.Sprintf(`removeDomain(id: %q)`, id))
	assert.Equal(t, []shortLink{{Code: "plain", Status: "ACTIVE"}}, with("ACTIVE"))
	assert.Equal(t, []shortLink{{Code: "branded", Status: "DOMAIN_REMOVED"}}, with("DOMAIN_REMOVED"))
	assert.Contains(t, s.rest(http.MethodGet, "/api/v1/links?status=domain_removed", nil).body, `"status":"domain_removed"`)

	s.vouchFor(brand)
	assert.Len(t, with("ACTIVE"), 2)
	assert.Empty(t, with("DOMAIN_REMOVED"))
}
