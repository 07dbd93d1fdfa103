package app

import (
	"cmp"
	"fmt"
	"strings"

	"hopline/internal/config"
)

const example = `  curl %s/graphql \
    -H "Authorization: Bearer %s" \
    -H 'Content-Type: application/json' \
    -d '{"query": "mutation { createLink(input: {url: \"https://example.com\"}) { link { shortUrl } userErrors { message } } }"}'
`

// greet tells whoever started the server where it is and what to try. It is the only place
// where a generated key appears.
func (s *Server) greet(newKey string) {
	var b strings.Builder
	fmt.Fprintf(&b, "\nHopline is ready at %s\n\n", s.base)
	fmt.Fprintf(&b, "  Listening on  %s\n  Health        http://%s/readyz\n  Data folder   %s\n\n",
		s.Addr(), config.Reachable(s.OpsAddr()), s.opts.Config.DataDir)

	switch {
	case newKey != "":
		fmt.Fprintf(&b, "Your admin API key is shown only this once, so keep it:\n\n  export HOPLINE_KEY=%s\n\n", newKey)
	case s.opts.Config.AdminAPIKey != "":
		b.WriteString("The admin API key is the one in HOPLINE_ADMIN_API_KEY.\n")
	default:
		b.WriteString("The admin API key was shown on the first start. If it is lost, `hopline admin-key` makes a new one.\n")
	}
	b.WriteString("Shorten a link:\n\n")
	fmt.Fprintf(&b, example, s.base, cmp.Or(newKey, "$HOPLINE_KEY"))

	if _, err := fmt.Fprintln(s.opts.Out, b.String()); err != nil && newKey != "" {
		s.opts.Logger.Error("the new admin API key could not be shown; `hopline admin-key` makes another", "error", err)
	}
}
