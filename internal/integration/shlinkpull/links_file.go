package shlinkpull

import (
	"bufio"
	"encoding/json"
	"io"
	"time"

	"hopline/internal/link/routing"
)

// row is a link under the names of Hopline's own export. It has no domain: the import takes that from the short URL.
type row struct {
	ShortURL       string         `json:"shortUrl"`
	Code           string         `json:"code"`
	URL            string         `json:"url"`
	Title          string         `json:"title"`
	Tags           []string       `json:"tags"`
	CreatedAt      time.Time      `json:"createdAt"`
	StartsAt       time.Time      `json:"startsAt,omitzero"`
	ExpiresAt      time.Time      `json:"expiresAt,omitzero"`
	ImportedClicks int            `json:"importedClicks"`
	MaxClicks      int            `json:"maxClicks,omitempty"`
	SpentClicks    int            `json:"spentClicks,omitempty"`
	Disabled       bool           `json:"disabled,omitempty"`
	ForwardQuery   bool           `json:"forwardQuery"`
	Rules          []routing.Rule `json:"rules,omitempty"`
}

// Links returns how many links were read.
func (p *Pull) Links() int { return len(p.links) }

// WriteLinks writes the links as JSON Lines.
func (p *Pull) WriteLinks(w io.Writer) error {
	buffer := bufio.NewWriter(w)
	lines := json.NewEncoder(buffer)
	lines.SetEscapeHTML(false)
	for _, l := range p.links {
		r := row{
			ShortURL: l.ShortURL, Code: l.ShortCode, URL: l.LongURL, Title: l.Title, Tags: l.Tags, CreatedAt: l.DateCreated,
			StartsAt: l.Meta.ValidSince, ExpiresAt: l.Meta.ValidUntil, ImportedClicks: l.total(), ForwardQuery: l.ForwardQuery, Rules: l.rules,
		}
		if limit := l.Meta.MaxVisits; limit != nil {
			// A limit of zero admits nobody in Shlink, and would be no limit here.
			r.MaxClicks, r.SpentClicks, r.Disabled = max(*limit, 0), max(min(l.total(), *limit), 0), *limit <= 0
		}
		if err := lines.Encode(r); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
