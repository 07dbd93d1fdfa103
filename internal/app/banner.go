package app

import (
	"cmp"
	"fmt"
	"strings"

	"hopline/internal/app/config"
)

const example = `  curl %s/graphql \
    -H "Authorization: Bearer %s" \
    -H 'Content-Type: application/json' \
    -d '{"query": "mutation { createLink(input: {url: \"https://example.com\"}) { link { shortUrl } userErrors { message } } }"}'
`

// printBanner prints the server's addresses and an example call. It is the only place where a
// generated password or key appears.
func (s *Server) printBanner(admin credentials) {
	var b strings.Builder
	fmt.Fprintf(&b, "\nHopline is ready at %s\n\n", s.base)
	listening := s.Addr()
	if s.https != nil {
		listening = fmt.Sprintf("%s for HTTPS, and %s to redirect to it", s.HTTPSAddr(), s.Addr())
	}
	fmt.Fprintf(&b, "  Dashboard     %s/app/\n  Listening on  %s\n  Health        http://%s/readyz\n  Data folder   %s\n\n",
		s.base, listening, config.Reachable(s.OpsAddr()), s.opts.Config.DataDir)

	switch {
	case !s.opts.Config.Passwords:
		fmt.Fprintf(&b, "Passwords are turned off. `hopline sign-in-link %s` lets the admin in without single sign-on.\n", admin.email)
	case admin.password != "":
		fmt.Fprintf(&b, "Your admin sign-in is shown only this once, so keep it:\n\n  E-mail    %s\n  Password  %s\n\n", admin.email, admin.password)
	default:
		fmt.Fprintf(&b, "The admin signs in as %s. If the password is lost, `hopline reset-password %[1]s` makes a new one.\n", admin.email)
	}
	switch {
	case admin.key != "":
		fmt.Fprintf(&b, "Your admin API key is shown only this once, so keep it:\n\n  export HOPLINE_API_KEY=%s\n\n", admin.key)
	case s.opts.Config.AdminAPIKey != "":
		b.WriteString("The admin API key is the one in HOPLINE_ADMIN_API_KEY.\n")
	default:
		b.WriteString("The admin API key was shown on the first start. If it is lost, `hopline admin-key` makes a new one.\n")
	}
	b.WriteString("For something to look at, `hopline demo` adds a workspace of made-up links and clicks.\n")
	b.WriteString("Shorten a link:\n\n")
	fmt.Fprintf(&b, example, s.base, cmp.Or(admin.key, "$HOPLINE_API_KEY"))

	if _, err := fmt.Fprintln(s.opts.Out, b.String()); err != nil && admin.password+admin.key != "" {
		s.opts.Logger.Error("the admin's new credentials could not be shown; `hopline reset-password` and `hopline admin-key` make others", "error", err)
	}
}
