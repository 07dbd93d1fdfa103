// Package egress is the one client through which Hopline makes HTTP requests.
//
// It connects to public addresses only. The address is checked as the socket connects, so
// neither a name that resolves to a private address nor a redirect to one gets through. Proxy
// variables are ignored, since a proxy would connect where this package cannot see. Time and
// size are capped, and no error holds more of a URL than its host.
package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	defaultTimeout  = 10 * time.Second
	defaultMaxBytes = 1 << 20
	maxHeaderBytes  = 64 << 10
	maxRedirects    = 10
)

var (
	// ErrRefused means that the host has no public address. Nothing was sent to it.
	ErrRefused = errors.New("the address is not a public one")
	// ErrTooLarge is returned by a body that goes on past [Options.MaxBytes].
	ErrTooLarge = errors.New("the reply is too large")
	// ErrRedirects means that the redirects did not end.
	ErrRedirects = errors.New("too many redirects")

	errLocation = errors.New("the reply redirects to a malformed address")
)

// Options configure a [Client]. The zero value is safe.
type Options struct {
	// Timeout covers a request with its redirects and the reading of its body. The default is 10 s.
	Timeout time.Duration
	// MaxBytes caps a body, after decompression. The default is 1 MiB.
	MaxBytes int64
	// AllowPrivate also admits private and loopback addresses. Link-local ones stay refused.
	AllowPrivate bool
	// NoRedirects returns a redirect as the reply.
	NoRedirects bool
}

// Client makes guarded requests. It is safe for concurrent use.
type Client struct {
	http     *http.Client
	maxBytes int64
}

// New returns a client with a pool of connections of its own.
func New(options Options) *Client {
	return newClient(options, guard(options.AllowPrivate))
}

func newClient(options Options, control controlFunc) *Client {
	dialer := &net.Dialer{Timeout: defaultTimeout, Control: control}
	return &Client{
		maxBytes: cmp.Or(options.MaxBytes, defaultMaxBytes),
		http: &http.Client{
			Timeout: cmp.Or(options.Timeout, defaultTimeout),
			Transport: checkedLocations{&http.Transport{
				DialContext:            dialer.DialContext,
				ForceAttemptHTTP2:      true,
				MaxIdleConns:           64,
				IdleConnTimeout:        30 * time.Second,
				MaxResponseHeaderBytes: maxHeaderBytes,
			}},
			CheckRedirect: func(next *http.Request, via []*http.Request) error {
				if options.NoRedirects {
					return http.ErrUseLastResponse
				}
				if len(via) > maxRedirects {
					return ErrRedirects
				}
				// The Referer would hand the previous URL, and any key in it, to the next host.
				next.Header.Del("Referer")
				return nil
			},
		},
	}
}

// Do sends a request. As with [http.Client.Do], any status is a reply, and the caller closes its body.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	if request.Header.Get("User-Agent") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("User-Agent", "Hopline")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("request to %s: %w", request.URL.Host, withoutURL(err))
	}
	response.Body = &cappedBody{ReadCloser: response.Body, left: c.maxBytes}
	return response, nil
}

// withoutURL drops the layers of err that quote a URL, which may hold a key.
func withoutURL(err error) error {
	for {
		quoting, ok := errors.AsType[*url.Error](err)
		if !ok {
			return err
		}
		err = quoting.Err
	}
}

// checkedLocations refuses a malformed redirect before [http.Client] does, whose error quotes it.
type checkedLocations struct{ next http.RoundTripper }

func (c checkedLocations) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil || response.StatusCode/100 != 3 {
		return response, err
	}
	if _, err := url.Parse(response.Header.Get("Location")); err != nil {
		response.Body.Close()
		return nil, errLocation
	}
	return response, nil
}

// Get requests a URL. Unlike [http.NewRequest], it does not quote a malformed one in its error.
func (c *Client) Get(ctx context.Context, rawURL string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	return c.Do(request)
}
