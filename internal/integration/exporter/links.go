package exporter

import (
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/platform/sliceutil"
)

// LinkExport asks for the links that match a filter.
type LinkExport struct {
	Format Format
	Filter search.Filter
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
	out, err := newTable(svc.opts.Recheck.Writer(ctx, caller, svc.opts.Now, w), q.Format, linkColumns)
	if err != nil {
		return err
	}
	return out.finish(search.New(svc.opts.Links).Each(ctx, caller, q.Filter, func(links []*link.Link) error {
		totals, err := svc.totals(ctx, caller, links)
		if err != nil {
			return err
		}
		for _, l := range links {
			row := &Link{
				ShortURL: l.ShortURL, Domain: l.ID.Host(), Code: l.Code, Codes: l.Codes, AnyCase: l.AnyCase, Settings: l.Settings,
				CreatedAt: l.CreatedAt, SpentClicks: l.Spent, Status: l.Status(svc.opts.Now()), Password: l.Protected(),
			}
			if total, ok := totals[l.ID]; ok {
				row.Clicks, row.ImportedClicks = &total.Clicks, &l.ImportedClicks
			}
			if caller.Has(auth.ChangeLinks) {
				row.PasswordHash = l.PasswordHash
			}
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
	ids := sliceutil.Map(links, func(l *link.Link) link.ID { return l.ID })
	return svc.opts.Analytics.Totals(ctx, caller, ids)
}

// Link has all that an owner has set on a link, under the names that [formats] knows.
type Link struct {
	ShortURL string `json:"shortUrl"`
	// Domain is empty for the default one.
	Domain  string          `json:"domain"`
	Code    string          `json:"code"`
	Codes   []string        `json:"codes"`
	AnyCase map[string]bool `json:"anyCase,omitempty"`
	link.Settings
	CreatedAt      time.Time   `json:"createdAt"`
	Clicks         *int64      `json:"clicks"`
	ImportedClicks *int64      `json:"importedClicks"`
	SpentClicks    int         `json:"spentClicks,omitempty"`
	Status         link.Status `json:"status"`
	Password       bool        `json:"password"`
	// PasswordHash stands in for that of the settings, which is never marshalled.
	PasswordHash string `json:"passwordHash,omitempty"`
}

// notInCSV names the settings that the link has, and for which a CSV file has no column.
func (e *Link) notInCSV() []string {
	return slices.DeleteFunc(e.ChangesTo(link.Settings{}), func(name string) bool {
		return name == "redirectType" || slices.Contains(linkColumns, name)
	})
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
