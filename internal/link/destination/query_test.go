package destination_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/destination"
)

func TestAddedParametersLeaveTheDestinationAlone(t *testing.T) {
	t.Parallel()
	type merge struct{ URL, Add, Location string }
	var cases struct{ Parameters []merge }
	readJSON(t, "testdata/destinations.json", &cases)
	require.NotEmpty(t, cases.Parameters)

	const site = "https://example.com"
	for _, c := range append(cases.Parameters, []merge{
		{site, "", site},
		{site + "#a?b=1", "b=2", site + "?b=2#a?b=1"},
		{site + "/?", "a=1", site + "/?a=1"},
		{site + "/?a=1&", "&&b=2&", site + "/?a=1&b=2"},
		{site + "/?flag", "flag=1&Flag=2", site + "/?flag&Flag=2"},
		{site + "/?ref=owner&a+b=1", "r%65f=x&a%20b=2", site + "/?ref=owner&a+b=1"},
		{site + "/", "c=1&c=2&d=50%&e=%2f", site + "/?c=1&c=2&d=50%&e=%2f"},
		{site + "/#end", "a=é #\r\n", site + "/?a=%C3%A9%20%23%0D%0A#end"},
		{site + "/", "long=" + strings.Repeat("x", 17_000) + "&a=1", site + "/?a=1"},
		{"shop://item/7", "a=1", "shop://item/7?a=1"},
		{"tel:+15550100", "a=1", "tel:+15550100"},
	}...) {
		assert.Equal(t, c.Location, destination.AddQuery(c.URL, c.Add))
	}
}

func FuzzAddQuery(f *testing.F) {
	f.Add("example.com?a=1#b", "@other.example/#\n")
	f.Fuzz(func(t *testing.T, raw, query string) {
		before, refusal := destination.Parse(raw)
		if refusal != nil || len(before.URL)+3*len(query) >= destination.MaxBytes {
			return
		}
		location := destination.AddQuery(before.URL, query)
		before.URL = location
		assert.Equal(t, before, accept(t, location), "the host and path stay, and nothing needs repair")
	})
}
