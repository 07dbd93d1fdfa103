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
			name: "BLOCKLISTS", ifUnset: "none", secret: true, read: into(&c.Blocklists, sources),
			help: "Comma-separated paths and URLs of lists that no link may lead to. Whatever runs the jobs loads them, and every server follows.",
		},
		{
			name: "RECHECK_INTERVAL", defaultValue: "1h", read: into(&c.RecheckInterval, interval),
			help: "How often the lists are loaded again. The links of an entry that was gained or lost are judged straight afterwards.",
		},
		{
			name: "SAFE_BROWSING_KEY", ifUnset: "none", secret: true, read: into(&c.SafeBrowsing.Key, providerKey),
			help: "An API key that turns on Google Safe Browsing, which is for non-commercial use.",
		},
		{
			name: "SAFE_BROWSING_BUDGET", defaultValue: "10000", read: into(&c.SafeBrowsing.Budget, budget),
			help: "The most requests a day to Safe Browsing, from all workers together. One request checks many links.",
		},
		{
			name: "SAFE_BROWSING_URL", ifUnset: "Google's", read: into(&c.SafeBrowsing.URL, endpoint),
			help: "The base URL of a relay or a stand-in for Safe Browsing.",
		},
		{
			name: "WEB_RISK_KEY", ifUnset: "none", secret: true, read: into(&c.WebRisk.Key, providerKey),
			help: "An API key that turns on Google Web Risk, the commercial service.",
		},
		{
			name: "WEB_RISK_BUDGET", defaultValue: "3000", read: into(&c.WebRisk.Budget, budget),
			help: "The most requests a day to Web Risk, from all workers together. One request checks one URL.",
		},
		{
			name: "WEB_RISK_URL", ifUnset: "Google's", read: into(&c.WebRisk.URL, endpoint),
			help: "The base URL of a relay or a stand-in for Web Risk.",
		},
		{
			name: "PROVIDER_INTERVAL", defaultValue: "1d", read: into(&c.ProviderInterval, interval),
			help: "How often the providers begin a pass over all links, as far as their budgets go. New and busy links come first.",
		},
		{
			name: "DEAD_LINK_INTERVAL", defaultValue: "0", read: into(&c.DeadLinkInterval, intervalOrNever),
			help: "How often each destination is requested to see whether it still works, such as `1d`. 0 is never.",
		},
		{
			name: "ALLOW_PRIVATE_EGRESS", defaultValue: "false", toggle: true, read: into(&c.AllowPrivateEgress, boolean),
			help: "Whether outbound requests, such as webhooks, may reach private and loopback addresses. Anyone who can name a URL that a worker requests can then reach your network.",
		},
	}
}

func moderationSettings(c *Config) []setting {
	return []setting{
		{
			name: "ABUSE_CONTACT", ifUnset: "none", serverOnly: true, read: into(&c.AbuseContact, contact),
			help: "The e-mail address or web page at which a block can be appealed. The warning page shows it.",
		},
		{
			name: "CAUTION_PAGE", defaultValue: "false", toggle: true, read: into(&c.CautionPage, boolean),
			help: "Whether a link that waits for review shows a caution page before it redirects. Give servers and workers the same value.",
		},
	}
}

// sources parses the block lists. Its error names an item by position, because a URL may hold a key.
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

// budget refuses 0. For other limits 0 means unlimited, which here could run up a bill.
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
