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
