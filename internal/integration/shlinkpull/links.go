package shlinkpull

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hopline/internal/link/routing"
)

const linksPerPage = 500

// shortURL is a link as Shlink lists it, and what has been read about it since.
type shortURL struct {
	ShortCode, ShortURL, LongURL, Title string
	// Domain is empty for Shlink's default one.
	Domain      string
	DateCreated time.Time
	Tags        []string
	Meta        struct {
		ValidSince, ValidUntil time.Time
		MaxVisits              *int
	}
	ForwardQuery     bool
	VisitsSummary    struct{ Total int }
	HasRedirectRules *bool
	// Only Shlink 3 has these two, and it has no redirect rules.
	VisitsCount    *int
	DeviceLongURLs map[string]string

	rules []routing.Rule
	// visitPages has the address of each page of its visits.
	visitPages []string
	visitsRead int
	// remarks say what it loses, and changes what works differently in Hopline.
	remarks, changes []string
}

// total counts bots too, as Shlink does against a link's limit.
func (l *shortURL) total() int { return *cmp.Or(l.VisitsCount, &l.VisitsSummary.Total) }

// addressOf returns that of a list which belongs to the link.
func (s *Server) addressOf(l *shortURL, list string, query url.Values) string {
	if l.Domain != "" {
		query.Set("domain", l.Domain)
	}
	// The slashes in a code stay as they are, since Shlink's routes take them and Apache refuses %2F.
	code := strings.ReplaceAll(url.PathEscape(l.ShortCode), "%2F", "/")
	return strings.TrimSuffix(s.base+"/short-urls/"+code+"/"+list+"?"+query.Encode(), "?")
}

type linksAnswer struct{ ShortURLs page[shortURL] }

func (a *linksAnswer) complete() bool { return a.ShortURLs.Pagination != nil }

// readLinks lists the links, oldest first. Shlink pages by offset, so a link is missed if another is deleted
// meanwhile, or if links of one second come in another order for each page. It then lists them in another order too.
func (p *Pull) readLinks(ctx context.Context) error {
	known := map[[2]string]bool{}
	for _, order := range []string{"dateCreated-ASC", "shortCode-ASC", "shortCode-DESC"} {
		if whole, err := p.listLinks(ctx, order, known); whole || err != nil {
			return err
		}
	}
	p.remarks = append(p.remarks, "Shlink's list of links changed each time that it was read, so some may be missing. Run the import again.")
	return nil
}

// listLinks adds the links that are not yet known, and reports whether it saw the whole list.
func (p *Pull) listLinks(ctx context.Context, order string, known map[[2]string]bool) (whole bool, _ error) {
	seen, totals := map[[2]string]bool{}, map[int]bool{}
	for number := 1; ; number++ {
		query := url.Values{"orderBy": {order}, "endDate": {p.End.Format(time.RFC3339)}, "itemsPerPage": {strconv.Itoa(linksPerPage)}, "page": {strconv.Itoa(number)}}
		var answer linksAnswer
		if err := p.opts.Server.fetch(ctx, p.listing, p.opts.Server.base+"/short-urls?"+query.Encode(), &answer); err != nil {
			return false, err
		}
		list := &answer.ShortURLs
		for i := range list.Data {
			l := &list.Data[i]
			key := [2]string{l.Domain, l.ShortCode}
			if seen[key] = true; !known[key] {
				known[key], p.links = true, append(p.links, l)
			}
		}
		totals[list.Pagination.TotalItems] = true
		p.opts.Progress("links", int64(len(seen)), int64(list.Pagination.TotalItems))
		if list.isLast(number) {
			return len(totals) == 1 && totals[len(seen)], nil
		}
	}
}
