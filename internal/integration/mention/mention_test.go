package mention_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/integration/mention"
)

func TestOnlyWholeAddressesAreFound(t *testing.T) {
	t.Parallel()
	addresses := mention.Addresses{"ada@example.com", "o'neil+x@example.org"}
	for text, want := range map[string]string{
		"ada@example.com":                             "X",
		"Write to ADA@Example.com.":                   "Write to X.",
		"'ada@example.com', <o'neil+x@example.org>":   "'X', <X>",
		"https://example.net/?to=ada@example.com&a=b": "https://example.net/?to=X&a=b",
		`{"title":"By\nada@example.com\u2028"}`:       `{"title":"By\nX\u2028"}`,
		"nevada@example.com":                          "nevada@example.com",
		"lady.ada@example.com":                        "lady.ada@example.com",
		"ada@example.com.au":                          "ada@example.com.au",
		"ada@example.community":                       "ada@example.community",
	} {
		assert.Equal(t, want, addresses.Replace(text, "X"))
		assert.Equal(t, want != text, addresses.In(text), text)
	}
}
