package cdn

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlaceholdersAreFilledToSuitTheirPlace(t *testing.T) {
	t.Parallel()
	template := Request{
		URL: "https://cdn.example/purge{path}?url={url}", Body: `{"files":["{url}"]}`,
		Headers: []string{"Authorization: Bearer a:b", "Host: {host}"},
	}
	require.NoError(t, template.Check())
	request, err := template.build(t.Context(), "https://hop.example/caf%C3%A9")
	require.NoError(t, err)
	body, err := io.ReadAll(request.Body)
	require.NoError(t, err)

	assert.Equal(t, "POST", request.Method)
	assert.Equal(t, "https://cdn.example/purge/caf%C3%A9?url=https%3A%2F%2Fhop.example%2Fcaf%25C3%25A9", request.URL.String())
	assert.Equal(t, "hop.example", request.Host)
	assert.Equal(t, "Bearer a:b", request.Header.Get("Authorization"))
	assert.Equal(t, "application/json", request.Header.Get("Content-Type"))
	assert.JSONEq(t, `{"files":["https://hop.example/caf%C3%A9"]}`, string(body))
	assert.NoError(t, Request{URL: "{url}", Method: "purge"}.Check())
}

func TestABadTemplateIsRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	for want, template := range map[string]Request{
		"purge URL":       {URL: "cdn.example/secret"},
		"http or https":   {URL: "https://cdn.example/%zz/secret"},
		"purge method":    {URL: "https://cdn.example", Method: "a secret"},
		"purge header 2":  {URL: "https://cdn.example", Headers: []string{"A: b", "secret"}},
		"link's own host": {URL: "{url}", Headers: []string{"Key: secret"}},
	} {
		err := template.Check()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}
