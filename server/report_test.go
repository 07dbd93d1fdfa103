package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAReportNamesTheLinkThatTheSameTextWouldVisit(t *testing.T) {
	t.Parallel()
	const home = "hop.example"
	s := migrated(t).server(noWorker, "--base-url=https://"+home, "--report-rate=0")
	s.vouchFor(brand)
	for _, c := range []struct{ formAt, typed, code, domain string }{
		{brand, "sale", "sale", brand},
		{brand, " /menu/v1.2 ", "menu/v1.2", brand},
		{brand, "v1.2/menu+", "v1.2/menu", brand},
		{brand, brand + "/full.", "full", brand},
		{brand, home + "/other", "other", home},
		{brand, "https://" + home + "/whole", "whole", home},
		{home, "bare.", "bare", home},
		{home, "https://" + home + "/preview+", "preview", home},
		{home, "https://" + brand + "/both+).", "both", brand},
	} {
		ids := map[string]string{}
		for _, domain := range []string{home, brand} {
			ids[domain] = s.mustCreate(vars{"url": "https://example.com/", "alias": c.code, "domain": domain}).ID
		}
		before := s.waiting()
		assert.Equal(t, http.StatusOK, s.at(c.formAt).reportByForm(c.typed, "").status, c)
		assert.ElementsMatch(t, append(before, ids[c.domain]), s.waiting(), c)
	}

	s.mustCreate(vars{"url": "https://example.com/", "alias": "only-home"})
	assert.Equal(t, http.StatusUnprocessableEntity, s.at(brand).reportByForm("only-home", "").status)
	assert.Empty(t, s.report("https://"+home+"/only-home+"))
}
