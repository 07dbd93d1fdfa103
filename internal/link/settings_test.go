package link_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func TestURLsHasEverySchemeAndWebURLsOnlyTheWeb(t *testing.T) {
	t.Parallel()
	s := link.Settings{URL: "tel:+15550100"}
	s.Rules = []routing.Rule{{URL: "https://example.com/"}, {URL: "mailto:a@example.com"}, {URL: "https://example.com/"}}
	assert.Equal(t, []string{"tel:+15550100", "https://example.com/", "mailto:a@example.com"}, s.URLs())
	assert.Equal(t, []string{"https://example.com/", "https://example.com/"}, s.WebURLs())
}
