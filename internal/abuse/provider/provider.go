// Package provider asks Google Safe Browsing and Web Risk whether URLs are dangerous.
//
// A hit is a verdict that the provider lists a URL, and a miss is one that it does not. A quota error, a
// timeout or an unreadable reply is an error, never a verdict. Verdicts are cached in bounded memory for as
// long as the provider allows. No error contains an API key or a checked URL. The package uses no store.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"hopline/internal/platform/egress"
)

const (
	// Lifetime is how long a hit may be enforced. Safe Browsing's terms set it.
	Lifetime = 30 * time.Minute
	// hitTTL is how long a hit is cached. It is shorter than Lifetime, so that renewing a block fetches a new verdict.
	hitTTL = 10 * time.Minute
)

var (
	// ErrQuota means that the provider refuses further requests for now.
	ErrQuota = errors.New("the provider's quota is used up")

	errMalformed = errors.New("the provider's reply is malformed")
	errURI       = errors.New("the provider cannot read the URL")

	uriErrorMessage = regexp.MustCompile(`(?i)"message":\s*"[^"]*\bur[il]\b`)
)

// reasons describes each threat type for a link's owner. The wording is cautious, because a provider can be wrong.
var reasons = map[string]string{
	"MALWARE":                         "suspected malware",
	"SOCIAL_ENGINEERING":              "suspected phishing",
	"UNWANTED_SOFTWARE":               "suspected unwanted software",
	"POTENTIALLY_HARMFUL_APPLICATION": "a potentially harmful application",
}

// Verdict is a provider's answer about one URL. The zero value means that the URL is not listed.
type Verdict struct {
	// Reason names the threat in words for the link's owner.
	Reason string
	// Expires is when a hit may no longer be enforced.
	Expires time.Time
}

// Hit reports whether the provider lists the URL.
func (v Verdict) Hit() bool { return v.Reason != "" }

// Provider is a remote source of verdicts. It is safe for concurrent use.
type Provider interface {
	// Name is the provider's name as visitors and owners read it.
	Name() string
	// Check returns a verdict for each URL. It calls spend before each request, and stops at the first
	// error from spend or from the provider. It then returns the verdicts obtained so far with the error.
	Check(ctx context.Context, urls []string, spend func(context.Context) error) (map[string]Verdict, error)
}

// Options configure a provider.
type Options struct {
	Key string
	// Endpoint replaces Google's scheme and host.
	Endpoint string

	Client *egress.Client
	Now    func() time.Time
}

func (o Options) withDefaults(endpoint string) Options {
	o.Endpoint = cmp.Or(o.Endpoint, endpoint)
	return o
}

// get calls one of Google's methods, and returns the reply and its content type.
func (o Options) get(ctx context.Context, path string, query url.Values) ([]byte, string, error) {
	query.Set("key", o.Key)
	response, err := o.Client.Get(ctx, strings.TrimSuffix(o.Endpoint, "/")+path+"?"+query.Encode())
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, "", fmt.Errorf("read the provider's reply: %w", err)
		}
		return body, response.Header.Get("Content-Type"), nil
	case http.StatusTooManyRequests:
		return nil, "", ErrQuota
	case http.StatusBadRequest:
		// Google gives this status both to a wrong key and to a URL that it cannot read.
		body, _ := io.ReadAll(response.Body)
		if uriErrorMessage.Match(body) {
			return nil, "", errURI
		}
		fallthrough
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, "", fmt.Errorf("%w: check its key", statusError(response.StatusCode))
	default:
		return nil, "", statusError(response.StatusCode)
	}
}

// statusError leaves out the reply's text, which may repeat the request.
type statusError int

func (s statusError) Error() string { return fmt.Sprintf("the provider answered %d", int(s)) }
