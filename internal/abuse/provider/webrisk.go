package provider

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/url"
	"time"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// missTTL is how long a miss is cached, so that many links to one page cost one request. Web Risk specifies none.
const missTTL = 5 * time.Minute

// WebRisk asks Web Risk's Lookup API. Google sees each URL, less its credentials and fragment.
type WebRisk struct {
	options Options
	cache   cache[Verdict]
}

// NewWebRisk returns the provider.
func NewWebRisk(options Options) *WebRisk {
	return &WebRisk{options.withDefaults("https://webrisk.googleapis.com"), newCache[Verdict]()}
}

// Name implements [Provider].
func (*WebRisk) Name() string { return "Google Web Risk" }

// Check implements [Provider]. Each URL costs a request.
func (w *WebRisk) Check(ctx context.Context, urls []string, spend func(context.Context) error) (map[string]Verdict, error) {
	verdicts := make(map[string]Verdict, len(urls))
	for _, u := range urls {
		verdict, err := w.check(ctx, u, spend)
		if err != nil {
			return verdicts, err
		}
		verdicts[u] = verdict
	}
	return verdicts, nil
}

// maxURI keeps the request line within Google's limit, even if every byte is escaped. A truncated URL
// still matches a listing of its host or its first directories.
const maxURI = 4000

func (w *WebRisk) check(ctx context.Context, rawURL string, spend func(context.Context) error) (Verdict, error) {
	parsed, err := whatwg.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" {
		return Verdict{}, nil
	}
	parsed.SetUsername("")
	parsed.SetPassword("")
	uri := parsed.Href(true)
	uri = uri[:min(len(uri), maxURI)]

	key, requestedAt := sha256.Sum256([]byte(uri)), w.options.Now()
	if verdict, ok := w.cache.get(key[:], requestedAt); ok {
		return verdict, nil
	}
	if err := spend(ctx); err != nil {
		return Verdict{}, err
	}
	body, _, err := w.options.get(ctx, "/v1/uris:search", url.Values{
		"uri":         {uri},
		"threatTypes": {"MALWARE", "SOCIAL_ENGINEERING", "UNWANTED_SOFTWARE"},
	})
	if errors.Is(err, errURI) {
		// The provider cannot have listed a URL that it cannot parse, and one such link must not block the other checks.
		return Verdict{}, nil
	}
	if err != nil {
		return Verdict{}, err
	}
	var reply struct {
		Threat struct {
			ThreatTypes []string  `json:"threatTypes"`
			ExpireTime  time.Time `json:"expireTime"`
		} `json:"threat"`
	}
	if !readObject(body, &reply) {
		return Verdict{}, errMalformed
	}
	verdict, ttl := Verdict{}, missTTL
	for _, name := range reply.Threat.ThreatTypes {
		if reasons[name] != "" {
			verdict = Verdict{Reason: reasons[name], Expires: requestedAt.Add(Lifetime)}
			ttl = min(reply.Threat.ExpireTime.Sub(requestedAt), hitTTL)
			break
		}
	}
	w.cache.put(key[:], verdict, requestedAt.Add(ttl))
	return verdict, nil
}
