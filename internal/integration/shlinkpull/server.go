package shlinkpull

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// requestTimeout allows for a late page of a link with millions of visits.
	requestTimeout = 2 * time.Minute
	maxAnswer      = 64 << 20
	// The retry limits bound the total pause between the attempts of a request. The first request has the
	// short one, since its failure is more likely to be a wrong address.
	shortRetryLimit, longRetryLimit = 3 * time.Second, 2 * time.Minute
)

// errNotFound is Shlink's answer for a link that was deleted after it was listed.
var errNotFound = errors.New("404 Not Found")

var apiSuffix = regexp.MustCompile(`(/rest(/v\d)?)?/*$`)

// Server calls the REST API of one Shlink.
type Server struct {
	// Host is that of the address, with any port.
	Host      string
	base, key string
	http      *http.Client
	pause     func(context.Context, time.Duration, error) error
}

// NewServer checks the address, and does no I/O. pause waits, and has a cause if a failed request is to be tried again.
func NewServer(address, key string, pause func(ctx context.Context, wait time.Duration, cause error) error) (*Server, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.User != nil || strings.ContainsAny(address, "?#") {
		return nil, errors.New("the address of Shlink must be an http or https URL with no user name or query, such as https://s.example.com")
	}
	return &Server{
		Host: base.Host, base: base.Scheme + "://" + base.Host + apiSuffix.ReplaceAllString(base.EscapedPath(), "") + "/rest/v3", key: key, pause: pause,
		http: &http.Client{
			Transport: http.DefaultTransport.(*http.Transport).Clone(), Timeout: requestTimeout,
			// Go would send the key's header on to any host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Close closes the idle connections.
func (s *Server) Close() { s.http.CloseIdleConnections() }

// clock checks the address and the key, and returns Shlink's time.
func (s *Server) clock(ctx context.Context) (time.Time, error) {
	_, header, err := s.get(ctx, s.base+"/short-urls?itemsPerPage=1", shortRetryLimit)
	if errors.Is(err, errNotFound) {
		return time.Time{}, fmt.Errorf("there is no API of Shlink 3.3 or later at %s: %w", s.base, err)
	}
	if err != nil {
		return time.Time{}, err
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now() // HTTP lets a server leave the header out.
	}
	return now.UTC().Truncate(time.Second), nil
}

// A temporaryError is a failure that may pass.
type temporaryError struct {
	error
	// status is zero if there was no answer.
	status     int
	retryAfter time.Duration
}

// get returns the JSON at an address. It tries again after a temporary failure, until the pauses would add up to more than retryLimit.
func (s *Server) get(ctx context.Context, address string, retryLimit time.Duration) (json.RawMessage, http.Header, error) {
	for backoff := time.Second; ; backoff = min(2*backoff, time.Minute) {
		body, header, err := s.getOnce(ctx, address)
		failed, temporary := errors.AsType[*temporaryError](err)
		if !temporary || ctx.Err() != nil {
			return body, header, err
		}
		wait := max(backoff, failed.retryAfter)
		if retryLimit -= wait; retryLimit < 0 {
			return nil, nil, err
		}
		if err := s.pause(ctx, wait, err); err != nil {
			return nil, nil, err
		}
	}
}

func (s *Server) getOnce(ctx context.Context, address string) (json.RawMessage, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{"X-Api-Key": {s.key}, "Accept": {"application/json"}, "User-Agent": {"hopline-cli"}}
	var body []byte
	response, err := s.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	}
	switch {
	case err != nil:
		return nil, nil, &temporaryError{error: fmt.Errorf("no answer from Shlink: %w", err)}
	case response.StatusCode == http.StatusNotFound:
		return nil, nil, errNotFound
	case response.StatusCode != http.StatusOK:
		return nil, nil, s.refusal(response, body)
	case !json.Valid(body):
		return nil, nil, notShlink(address)
	}
	return body, response.Header, nil
}

func notShlink(address string) error {
	return fmt.Errorf("the answer to %s is not from Shlink's API. Check the address, and any proxy in between", address)
}

func (s *Server) refusal(response *http.Response, body []byte) error {
	var problem struct{ Detail string }
	_ = json.Unmarshal(body, &problem) // A proxy's answer has no detail.
	if response.StatusCode/100 == 3 {
		problem.Detail = "It redirects to " + response.Header.Get("Location") + ", and the key is not sent on. Give the address that Shlink itself has."
	}
	said := strings.ReplaceAll(strings.TrimSpace(response.Status+". "+problem.Detail), s.key, "(the key)")
	err := fmt.Errorf("the answer to %s is %.400s", response.Request.URL, said)
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode < http.StatusInternalServerError {
		return err
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &temporaryError{err, response.StatusCode, time.Duration(seconds) * time.Second}
}

// A shlinkAnswer is a type for an answer. complete reports whether it has what that answer must have.
type shlinkAnswer interface{ complete() bool }

// fetch fills answer from the journal if that has the address. Otherwise it asks Shlink, and adds to the journal.
func (s *Server) fetch(ctx context.Context, j *journal, address string, answer shlinkAnswer) error {
	if j.has(address) {
		return j.read(address, answer)
	}
	body, _, err := s.get(ctx, address, longRetryLimit)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, answer); err != nil || !answer.complete() {
		return errors.Join(notShlink(address), err)
	}
	return j.add(entry{Address: address, Answer: body})
}

// page is one page of any of Shlink's lists.
type page[T any] struct {
	Data       []T
	Pagination *struct{ PagesCount, TotalItems int }
}

// isLast reports whether no page follows this one, which has that number.
func (p *page[T]) isLast(number int) bool {
	return number >= p.Pagination.PagesCount || len(p.Data) == 0
}
