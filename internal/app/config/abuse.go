package config

import (
	"errors"
	"fmt"
	"strings"

	"hopline/internal/auth/user"
)

func reputationSettings(c *Config) []setting {
	return []setting{
		{
			name: "BLOCKLISTS", unset: "none", secret: true, read: into(&c.Blocklists, sources),
			meaning: "Comma-separated paths and URLs of lists that no link may lead to. Whatever runs the jobs loads them, and every server follows.",
		},
		{
			name: "RECHECK_INTERVAL", preset: "1h", read: into(&c.RecheckInterval, interval),
			meaning: "How often the lists are loaded again. The links of an entry that was gained or lost are judged straight afterwards.",
		},
		{
			name: "SAFE_BROWSING_KEY", unset: "none", secret: true, read: into(&c.SafeBrowsing.Key, providerKey),
			meaning: "An API key that turns on Google Safe Browsing, which is for non-commercial use.",
		},
		{
			name: "SAFE_BROWSING_BUDGET", preset: "10000", read: into(&c.SafeBrowsing.Budget, budget),
			meaning: "The most requests a day to Safe Browsing, from all workers together. One request checks many links.",
		},
		{
			name: "SAFE_BROWSING_URL", unset: "Google's", read: into(&c.SafeBrowsing.URL, endpoint),
			meaning: "The base URL of a relay or a stand-in for Safe Browsing.",
		},
		{
			name: "WEB_RISK_KEY", unset: "none", secret: true, read: into(&c.WebRisk.Key, providerKey),
			meaning: "An API key that turns on Google Web Risk, the commercial service.",
		},
		{
			name: "WEB_RISK_BUDGET", preset: "3000", read: into(&c.WebRisk.Budget, budget),
			meaning: "The most requests a day to Web Risk, from all workers together. One request checks one URL.",
		},
		{
			name: "WEB_RISK_URL", unset: "Google's", read: into(&c.WebRisk.URL, endpoint),
			meaning: "The base URL of a relay or a stand-in for Web Risk.",
		},
		{
			name: "PROVIDER_INTERVAL", preset: "1d", read: into(&c.ProviderInterval, interval),
			meaning: "How often the providers begin a pass over all links, as far as their budgets go. New and busy links come first.",
		},
		{
			name: "DEAD_LINK_INTERVAL", preset: "0", read: into(&c.DeadLinkInterval, intervalOrNever),
			meaning: "How often each destination is requested to see whether it still works, such as `1d`. 0 is never.",
		},
		{
			name: "ALLOW_PRIVATE_EGRESS", preset: "false", toggle: true, read: into(&c.AllowPrivateEgress, boolean),
			meaning: "Whether outbound requests, such as webhooks, may reach private and loopback addresses. Anyone who can name a URL that a worker requests can then reach your network.",
		},
	}
}

func moderationSettings(c *Config) []setting {
	return []setting{
		{
			name: "ABUSE_CONTACT", unset: "none", serverOnly: true, read: into(&c.AbuseContact, contact),
			meaning: "The e-mail address or web page at which a block can be appealed. The warning page shows it.",
		},
		{
			name: "CAUTION_PAGE", preset: "false", toggle: true, read: into(&c.CautionPage, boolean),
			meaning: "Whether a link that waits for review shows a caution page before it redirects. Give servers and workers the same value.",
		},
	}
}

// sources names a bad item by its place, because a list's URL may hold a key.
func sources(text string) ([]string, error) {
	all := list(strings.ReplaceAll(text, "\n", ","))
	for i, item := range all {
		if strings.Contains(item, "://") && !isWebURL(item) {
			return nil, fmt.Errorf("item %d is neither a path nor an http or https URL", i+1)
		}
	}
	return all, nil
}

func endpoint(text string) (string, error) {
	u, err := baseURL(text)
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

func providerKey(text string) (string, error) {
	if !visibleASCII(text) {
		return "", errors.New("give the key alone, which is ASCII with no spaces")
	}
	return text, nil
}

// budget refuses 0, which for other limits means none: here that could run up a bill.
func budget(text string) (int, error) {
	n, err := count(text)
	if err != nil || n == 0 {
		return 0, errors.New("write a whole number, 1 or more; to turn the provider off, remove its key")
	}
	return n, nil
}

func contact(text string) (string, error) {
	if isWebURL(text) {
		return text, nil
	}
	address, err := user.NormalizeEmail(strings.TrimPrefix(text, "mailto:"))
	if err != nil {
		return "", errors.New("write an e-mail address, or an http or https URL")
	}
	return address, nil
}
