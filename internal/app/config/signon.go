package config

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
)

func signOnSettings(c *Config) []setting {
	return []setting{
		{
			name: "OIDC_ISSUER", ifUnset: "none", serverOnly: true, read: into(&c.OIDC.Issuer, issuer),
			help: "The issuer URL of an OpenID Connect provider, exactly as the provider gives it. It turns single sign-on on.",
		},
		{
			name: "OIDC_CLIENT_ID", ifUnset: "none", serverOnly: true, read: into(&c.OIDC.ClientID, verbatim),
			help: "Hopline's id at the provider. Its redirect URI there is the base URL followed by `/-/sso/callback`.",
		},
		{
			name: "OIDC_CLIENT_SECRET", ifUnset: "none", secret: true, serverOnly: true, read: into(&c.OIDC.ClientSecret, verbatim),
			help: "Hopline's secret at the provider.",
		},
		{
			name: "OIDC_DOMAINS", ifUnset: "none", serverOnly: true, read: into(&c.Admission.Domains, emailDomains),
			help: "Comma-separated domains. Someone with a verified address in one needs no invitation.",
		},
		{
			name: "OIDC_GROUPS", ifUnset: "none", serverOnly: true, read: into(&c.Admission.Groups, func(text string) ([]string, error) { return list(text), nil }),
			help: "Comma-separated values of the `groups` claim. Someone in one needs no invitation. If domains are set too, both must match.",
		},
		{
			name: "OIDC_WORKSPACE", ifUnset: "none", serverOnly: true, read: into(&c.Admission.Workspace, named[auth.WorkspaceID]),
			help: "The id of the workspace that those people join, or `default` for the default one.",
		},
		{
			name: "OIDC_ROLE", defaultValue: "viewer", choices: []string{"viewer", "editor", "owner"}, serverOnly: true, read: into(&c.Admission.Role, named[workspace.Role]),
			help: "Their role there: `viewer`, `editor` or `owner`.",
		},
		{
			name: "PASSWORDS", defaultValue: "true", toggle: true, serverOnly: true, read: into(&c.Passwords, boolean),
			help: "Whether people can sign in with a password. `false` leaves single sign-on and `hopline sign-in-link`, and refuses the sessions that began with a password.",
		},
	}
}

func named[T ~string](text string) (T, error) { return T(text), nil }

// issuer keeps the text as it is, since it must equal the issuer in the provider's tokens.
func issuer(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || !isWebURL(text) || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("write a URL such as https://accounts.google.com")
	}
	if strings.Contains(u.Path, "/.well-known/") {
		return "", errors.New("leave out /.well-known/ and what follows it")
	}
	if address, _ := netip.ParseAddr(u.Hostname()); u.Scheme != "https" && u.Hostname() != "localhost" && !address.IsLoopback() {
		return "", errors.New("use https, since whoever can alter the provider's answers can sign in as anybody")
	}
	return text, nil
}

func emailDomains(text string) ([]string, error) {
	domains := list(text)
	for i, domain := range domains {
		address, err := user.NormalizeEmail("name@" + strings.TrimPrefix(domain, "@"))
		if err != nil || strings.ContainsAny(domain, "*/") {
			return nil, errors.New("write each domain in full, such as example.com,sales.example.com")
		}
		domains[i] = strings.TrimPrefix(address, "name@")
	}
	return domains, nil
}

func (c *Config) checkSignOn() error {
	switch on := c.OIDC.Issuer != ""; {
	case on && (c.OIDC.ClientID == "" || c.OIDC.ClientSecret == ""):
		return errors.New("HOPLINE_OIDC_ISSUER: set HOPLINE_OIDC_CLIENT_ID and HOPLINE_OIDC_CLIENT_SECRET too")
	case !on && !c.Passwords:
		return errors.New("HOPLINE_PASSWORDS: nobody could sign in without them, since HOPLINE_OIDC_ISSUER is not set")
	case !on && (c.OIDC.ClientID != "" || c.Admission.On()):
		return errors.New("HOPLINE_OIDC_ISSUER: set it, since other settings of single sign-on are set")
	case c.Admission.On() && c.Admission.Workspace == "":
		return errors.New("HOPLINE_OIDC_WORKSPACE: set it to the workspace that people join, since HOPLINE_OIDC_DOMAINS or HOPLINE_OIDC_GROUPS is set")
	default:
		return nil
	}
}
