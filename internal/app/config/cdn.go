package config

import (
	"errors"

	"hopline/internal/platform/fault"
)

func cdnSettings(c *Config) []setting {
	return []setting{
		{
			name: "CDN_MAX_AGE", defaultValue: "0", read: into(&c.CDNMaxAge, intervalOrNever),
			help: "How long a CDN may keep a plain link's redirect, sent as `s-maxage`. The clicks that it answers are not counted, " +
				"and without a purge an edit or a block takes this long to show. 0 lets it keep none.",
		},
		{
			name: "CDN_PURGE_URL", ifUnset: "none", secret: true, read: into(&c.Purge.URL, verbatim),
			help: "Where a request is sent for each link that is edited, blocked or deleted. `{url}`, `{host}` and `{path}` stand for the short URL and its parts.",
		},
		{
			name: "CDN_PURGE_METHOD", defaultValue: "POST", choices: []string{"POST", "PURGE", "DELETE", "PUT", "GET", "BAN"}, read: into(&c.Purge.Method, verbatim),
			help: "That request's method: `POST`, `PURGE`, `DELETE`, `PUT`, `GET` or `BAN`.",
		},
		{
			name: "CDN_PURGE_HEADERS", ifUnset: "none", secret: true, read: into(&c.Purge.Headers, lines),
			help: "Its headers, as `Name: value`, one on each line.",
		},
		{
			name: "CDN_PURGE_BODY", ifUnset: "none", read: into(&c.Purge.Body, verbatim),
			help: "Its body, with the same placeholders, such as `{\"files\": [\"{url}\"]}`.",
		},
	}
}

// checkPurge checks the purge settings together, since a placeholder may be in any of them.
func (c *Config) checkPurge() error {
	if c.Purge.URL == "" {
		if c.Purge.Body != "" || len(c.Purge.Headers) > 0 {
			return errors.New("HOPLINE_CDN_PURGE_URL: set it too, since HOPLINE_CDN_PURGE_HEADERS or HOPLINE_CDN_PURGE_BODY is set")
		}
		return nil
	}
	return fault.Wrap(c.Purge.Check(), "HOPLINE_CDN_PURGE_URL, with its headers and body")
}
