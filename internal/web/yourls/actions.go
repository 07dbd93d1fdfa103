package yourls

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/platform/fault"
)

// version is the release of YOURLS whose answers these are.
const version = "1.10.2"

const noPlainText = "Statistics come only as json or xml."

func (*api) version(r *request) (reply, error) {
	fields := object{{"version", version}}
	if r.Get("db") == "1" {
		fields = append(fields, field{"db_version", ""})
	}
	return reply{http.StatusOK, fields, version}, nil
}

// shorten gives the same link for the same parameters, since YOURLS stores a URL once. That needs the right to read links.
func (a *api) shorten(r *request) (reply, error) {
	// A title is often a page's own, which the user cannot correct.
	input := link.Input{Settings: link.Settings{URL: r.Get("url"), Title: link.TidyTitle(r.Get("title"))}, ReuseExisting: r.caller.Has(auth.ReadLinks)}
	if keyword := r.Get("keyword"); keyword != "" {
		input.Alias = &keyword
	}
	made, err := a.Links.Create(r.ctx, r.caller, input, "")
	if err != nil {
		return reply{}, err
	}
	l := made.Link
	return reply{http.StatusOK, object{
		{"status", "success"}, {"code", ""}, {"message", l.URL + " added to database"}, {"errorCode", ""}, {"statusCode", "200"},
		{"url", object{{"keyword", l.Code}, {"url", l.URL}, {"title", l.Title}, {"date", l.CreatedAt.Format(time.DateTime)}, {"ip", ""}}},
		{"title", l.Title}, {"shorturl", l.ShortURL},
	}, l.ShortURL}, nil
}

// errNotFound has YOURLS's wording, which clients compare.
var errNotFound = fault.New(fault.NotFound, "Error: short URL not found")

// find returns the link whose code or short URL is the parameter "shorturl".
func (a *api) find(r *request) (*link.Link, error) {
	var l *link.Link
	found, err := a.Links.LocatePasted(r.ctx, r.caller, auth.ReadLinks, "", r.Get("shorturl"))
	if err == nil {
		l, err = a.Links.Get(r.ctx, r.caller, found.ID)
	}
	if fault.CodeOf(err) == fault.NotFound {
		err = errNotFound
	}
	return l, err
}

func (a *api) expand(r *request) (reply, error) {
	l, err := a.find(r)
	if err != nil {
		return reply{}, err
	}
	return success(l.URL, field{"keyword", l.Code}, field{"shorturl", l.ShortURL}, field{"longurl", l.URL}, field{"title", l.Title}), nil
}

// counted returns each link with its clicks, as link_1, link_2 and so on.
func (a *api) counted(r *request, links ...*link.Link) (shown object, err error) {
	counts, err := a.Analytics.CountLinks(r.ctx, r.caller, links)
	for i, count := range counts {
		l := links[i]
		shown = append(shown, field{fmt.Sprint("link_", i+1), object{
			{"shorturl", l.ShortURL}, {"url", l.URL}, {"title", l.Title}, {"timestamp", l.CreatedAt.Format(time.DateTime)}, {"ip", ""}, {"clicks", count.People},
		}})
	}
	return shown, err
}

func (a *api) linkStats(r *request) (reply, error) {
	if err := r.caller.Require(auth.ReadStats); err != nil {
		return reply{}, err
	}
	l, err := a.find(r)
	if err != nil {
		return reply{}, err
	}
	shown, err := a.counted(r, l)
	if err != nil {
		return reply{}, err
	}
	return success(noPlainText, field{"link", shown[0].value}), nil
}

var filters = map[string]search.NumberedQuery{
	"top": {By: search.Clicks}, "bottom": {By: search.Clicks, Ascending: true}, "last": {By: search.Created},
	"rand": {By: search.Random}, "random": {By: search.Random},
}

func (a *api) stats(r *request) (reply, error) {
	q, known := filters[cmp.Or(r.Get("filter"), "top")]
	var limitErr, startErr error
	q.Size, limitErr = strconv.Atoi(cmp.Or(r.Get("limit"), "0"))
	q.Skip, startErr = strconv.Atoi(cmp.Or(r.Get("start"), "0"))
	if !known || errors.Join(limitErr, startErr) != nil || q.Size < 0 || q.Skip < 0 {
		return reply{}, fault.New(fault.BadRequest, "The filter must be top, bottom, last or rand, and the limit and the start whole numbers from 0.")
	}
	links, totals, err := a.list(r, q)
	if err != nil || len(links) == 0 {
		return success(noPlainText, field{"stats", totals}), err
	}
	shown, err := a.counted(r, links...)
	return success(noPlainText, field{"links", shown}, field{"stats", totals}), err
}

func (a *api) workspaceStats(r *request) (reply, error) {
	_, totals, err := a.list(r, search.NumberedQuery{})
	return success(noPlainText, field{"db-stats", totals}), err
}

// list returns some of the workspace's links, and the totals of them all.
func (a *api) list(r *request, q search.NumberedQuery) (links []*link.Link, totals object, err error) {
	clicks, err := a.Analytics.CountWorkspace(r.ctx, r.caller)
	if err != nil {
		return nil, nil, err
	}
	links, total, err := a.Links.Numbered(r.ctx, r.caller, q)
	return links, object{{"total_links", total}, {"total_clicks", clicks.People}}, err
}
