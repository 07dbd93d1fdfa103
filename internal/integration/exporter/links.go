package exporter

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link"
	"hopline/internal/link/routing"
)

// LinkExport asks for the links that match a filter.
type LinkExport struct {
	Format Format
	Filter link.Filter
}

// ExportLinks writes the caller's links, oldest first. It has their clicks only for a caller who may
// read statistics, and their passwords' hashes only in JSON Lines, for one who could remove the passwords.
func (svc *Service) ExportLinks(ctx context.Context, caller auth.Caller, w io.Writer, q LinkExport) error {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return err
	}
	if err := svc.checkTag(ctx, caller, q.Filter.Tag); err != nil {
		return err
	}
	out, err := newTable(svc.recheck.Writer(ctx, caller, svc.now, w), q.Format, linkColumns)
	if err != nil {
		return err
	}
	return out.finish(svc.links.Each(ctx, caller, q.Filter, func(links []*link.Link) error {
		totals, err := svc.totals(ctx, caller, links)
		if err != nil {
			return err
		}
		for _, l := range links {
			row := exportLink(l)
			if total, ok := totals[l.ID]; ok {
				row.Clicks, row.ImportedClicks = &total.Clicks, &l.ImportedClicks
			}
			if l.Protected() && caller.Has(auth.ChangeLinks) {
				row.PasswordHash = l.Campaign.PasswordHash
			}
			row.Status = l.Status(svc.now())
			if err := out.add(row); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (svc *Service) totals(ctx context.Context, caller auth.Caller, links []*link.Link) (map[link.ID]stats.Totals, error) {
	if !caller.Has(auth.ReadStats) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ids := make([]link.ID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	return svc.analytics.Totals(ctx, caller, ids)
}

// Link has all that an owner has set on a link, under the names that [formats] knows.
type Link struct {
	ShortURL string `json:"shortUrl"`
	// Domain is empty for the default one.
	Domain     string          `json:"domain"`
	Code       string          `json:"code"`
	Codes      []string        `json:"codes"`
	URL        string          `json:"url"`
	Title      string          `json:"title"`
	Tags       []string        `json:"tags"`
	ExternalID string          `json:"externalId"`
	Metadata   json.RawMessage `json:"metadata"`
	CreatedAt  time.Time       `json:"createdAt"`
	StartsAt   time.Time       `json:"startsAt,omitzero"`
	ExpiresAt  time.Time       `json:"expiresAt,omitzero"`

	Clicks         *int64 `json:"clicks"`
	ImportedClicks *int64 `json:"importedClicks"`
	MaxClicks      int    `json:"maxClicks,omitempty"`
	SpentClicks    int    `json:"spentClicks,omitempty"`

	Redirect           int         `json:"redirect"`
	FallbackURL        string      `json:"fallbackUrl,omitempty"`
	FallbackWhenBroken bool        `json:"fallbackWhenBroken,omitempty"`
	Status             link.Status `json:"status"`
	Disabled           bool        `json:"disabled"`
	Password           bool        `json:"password"`
	PasswordHash       string      `json:"passwordHash,omitempty"`

	routing.Plan
	Card exportedCard `json:"card,omitzero"`
}

type exportedCard struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	ImageURL    string `json:"imageUrl,omitempty"`
}

func exportLink(l *link.Link) *Link {
	return &Link{
		ShortURL: l.ShortURL, Domain: l.ID.Host(), Code: l.Code, Codes: l.Codes, URL: l.URL, Title: l.Title, Tags: l.Tags,
		ExternalID: l.ExternalID, Metadata: l.Metadata, CreatedAt: l.CreatedAt, StartsAt: l.StartsAt, ExpiresAt: l.ExpiresAt,
		MaxClicks: l.MaxClicks, SpentClicks: l.Spent, Redirect: l.Redirect,
		FallbackURL: l.FallbackURL, FallbackWhenBroken: l.FallbackWhenBroken,
		Disabled: l.Disabled, Password: l.Protected(), Plan: l.Plan(), Card: exportedCard(l.Card()),
	}
}

// notInCSV names what the link has and its cells do not hold.
func (e *Link) notInCSV() (names []string) {
	note := func(name string, has bool) {
		if has {
			names = append(names, name)
		}
	}
	note("rules", len(e.Rules) > 0)
	note("variants", len(e.Variants) > 0)
	note("deepLinks", e.DeepLinks != routing.DeepLinks{})
	note("utm", e.UTM != routing.UTM{})
	note("card", e.Card != exportedCard{})
	note("fallbackWhenBroken", e.FallbackWhenBroken)
	return names
}

var linkColumns = []string{
	"shortUrl", "domain", "code", "codes", "url", "title", "tags", "externalId", "metadata", "createdAt", "startsAt", "expiresAt",
	"clicks", "importedClicks", "maxClicks", "spentClicks", "redirect", "fallbackUrl", "status", "disabled", "password",
	"forwardQuery", formats.NotExportedColumn,
}

func (e *Link) cells() []string {
	var maxClicks, spentClicks string
	if e.MaxClicks > 0 {
		maxClicks = strconv.Itoa(e.MaxClicks)
	}
	if e.MaxClicks > 0 || e.SpentClicks > 0 {
		spentClicks = strconv.Itoa(e.SpentClicks)
	}
	return []string{
		e.ShortURL, e.Domain, e.Code, formats.JoinList(e.Codes), e.URL, e.Title, formats.JoinList(e.Tags), e.ExternalID, string(e.Metadata),
		timeCell(e.CreatedAt), timeCell(e.StartsAt), timeCell(e.ExpiresAt),
		countCell(e.Clicks), countCell(e.ImportedClicks), maxClicks, spentClicks, strconv.Itoa(e.Redirect), e.FallbackURL,
		string(e.Status), strconv.FormatBool(e.Disabled), strconv.FormatBool(e.Password),
		strconv.FormatBool(e.ForwardQuery), formats.JoinList(e.notInCSV()),
	}
}
