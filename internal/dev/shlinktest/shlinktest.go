// Package shlinktest is a stand-in for a running Shlink, for tests. It answers the three lists that an import
// reads, with the parameters and the objects of Shlink's OpenAPI file.
package shlinktest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Key is the only API key.
const Key = "shlink-secret"

// Object is a JSON object.
type Object = map[string]any

// Link is a short URL with its rules and visits.
type Link struct {
	// Domain is empty for the default one, which is s.example.
	Code, Domain string
	Created      time.Time
	// Fields replace those of a plain link's object. A nil one removes its field.
	Fields Object
	Rules  []Object
	// Visits are in the order in which they were stored.
	Visits []time.Time
}

// Server serves Links. Change its fields only between requests, or in Intercept.
type Server struct {
	URL   string
	Now   time.Time
	Links []*Link
	// PageSize caps every page, so that a few items make several.
	PageSize int
	// Intercept sees each request first, and reports whether it has answered it.
	Intercept func(http.ResponseWriter, *http.Request) bool

	mu       sync.Mutex
	requests []string
}

// New starts a server on loopback, which ends with the test.
func New(t *testing.T, now time.Time, links ...*Link) *Server {
	s := &Server{Now: now, Links: links, PageSize: 2}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Change runs change while no request is being answered.
func (s *Server) Change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Requests returns the path and page of each request since the last call, such as "/menu/visits 2".
func (s *Server) Requests() (requests []string) {
	s.Change(func() { requests, s.requests = s.requests, nil })
	return requests
}

// Rule returns a redirect rule. Each condition is "type value" or "type key=value".
func Rule(priority int, to string, conditions ...string) Object {
	all := []Object{}
	for _, text := range conditions {
		kind, value, _ := strings.Cut(text, " ")
		condition := Object{"type": kind, "matchKey": nil, "matchValue": value}
		if key, value, hasKey := strings.Cut(value, "="); hasKey {
			condition["matchKey"], condition["matchValue"] = key, value
		}
		all = append(all, condition)
	}
	return Object{"priority": priority, "longUrl": to, "conditions": all}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path, inAPI := strings.CutPrefix(r.URL.Path, "/rest/v3/short-urls")
	query := r.URL.Query()
	s.requests = append(s.requests, strings.TrimSpace(path+" "+query.Get("page")))
	w.Header().Set("Date", s.Now.UTC().Format(http.TimeFormat))
	if s.Intercept != nil && s.Intercept(w, r) {
		return
	}
	status, answer := http.StatusOK, s.answer(path, query)
	switch {
	case !inAPI || answer == nil:
		status, answer = problem(http.StatusNotFound, "short-url-not-found", "There is no such short URL.")
	case r.Header.Get("X-Api-Key") != Key:
		status, answer = problem(http.StatusUnauthorized, "invalid-api-key", "The key "+r.Header.Get("X-Api-Key")+" is wrong.")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // It fails only if the client has gone.
}

func problem(status int, kind, detail string) (int, Object) {
	return status, Object{"type": "https://shlink.io/api/error/" + kind, "title": http.StatusText(status), "detail": detail, "status": status}
}

func (s *Server) answer(path string, query url.Values) Object {
	var items []Object
	if path == "" {
		for _, l := range s.ordered(query.Get("orderBy")) {
			if within(l.Created, query) {
				items = append(items, l.object())
			}
		}
		return Object{"shortUrls": s.page(items, query)}
	}
	for _, l := range s.Links {
		switch {
		case l.Domain != query.Get("domain"):
		case path == "/"+l.Code+"/redirect-rules":
			return Object{"defaultLongUrl": l.object()["longUrl"], "redirectRules": append([]Object{}, l.Rules...)}
		case path == "/"+l.Code+"/visits":
			for _, at := range slices.Backward(l.Visits) {
				if within(at, query) {
					items = append(items, l.visit(at))
				}
			}
			return Object{"visits": s.page(items, query)}
		}
	}
	return nil
}

func (s *Server) ordered(order string) []*Link {
	links := slices.SortedStableFunc(slices.Values(s.Links), func(a, b *Link) int {
		if strings.HasPrefix(order, "shortCode") {
			return cmp.Compare(a.Code, b.Code)
		}
		return a.Created.Compare(b.Created)
	})
	if !strings.HasSuffix(order, "-ASC") {
		slices.Reverse(links)
	}
	return links
}

// within includes both ends of the query's range.
func within(at time.Time, query url.Values) bool {
	start, _ := time.Parse(time.RFC3339, query.Get("startDate"))
	end, noEnd := time.Parse(time.RFC3339, query.Get("endDate"))
	return !at.Before(start) && (noEnd != nil || !at.After(end))
}

func (s *Server) page(items []Object, query url.Values) Object {
	number, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(query.Get("itemsPerPage"), "10"))
	size = min(size, s.PageSize)
	data := append([]Object{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...)
	return Object{"data": data, "pagination": Object{
		"currentPage": number, "pagesCount": max((len(items)+size-1)/size, 1), "itemsPerPage": size, "itemsInCurrentPage": len(data), "totalItems": len(items),
	}}
}

// date is in a zone other than UTC, as on many servers.
func date(at time.Time) string { return at.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339) }

func (l *Link) shortURL() string { return "https://" + cmp.Or(l.Domain, "s.example") + "/" + l.Code }

func (l *Link) object() Object {
	object := Object{
		"shortCode": l.Code, "shortUrl": l.shortURL(), "longUrl": "https://example.com/" + l.Domain + l.Code, "dateCreated": date(l.Created),
		"visitsSummary": Object{"total": len(l.Visits), "nonBots": len(l.Visits), "bots": 0}, "tags": []string{},
		"meta":   Object{"validSince": nil, "validUntil": nil, "maxVisits": nil},
		"domain": nil, "title": nil, "crawlable": false, "forwardQuery": true, "hasRedirectRules": len(l.Rules) > 0,
	}
	if l.Domain != "" {
		object["domain"] = l.Domain
	}
	maps.Copy(object, l.Fields)
	maps.DeleteFunc(object, func(name string, value any) bool {
		_, replaced := l.Fields[name]
		return replaced && value == nil
	})
	return object
}

func (l *Link) visit(at time.Time) Object {
	return Object{
		"referer": "https://news.example/story", "date": date(at), "potentialBot": false, "visitedUrl": l.shortURL(), "redirectUrl": l.object()["longUrl"],
		"userAgent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0",
		"visitLocation": Object{
			"cityName": "Madrid", "countryCode": "ES", "countryName": "Spain", "latitude": 40.4, "longitude": -3.7, "regionName": "Madrid", "timezone": "Europe/Madrid",
		},
	}
}
