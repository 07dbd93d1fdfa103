package provider

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"slices"
	"time"
)

// maxPrefixes is half of what the API takes, which keeps the request line under 16 KB.
const maxPrefixes = 500

type (
	fullHash = [sha256.Size]byte
	prefix   = [4]byte
	// listings are the listed hashes that share a prefix.
	listings = map[fullHash]Verdict
)

// SafeBrowsing asks Safe Browsing v5. Google sees four bytes of each hash, and never a URL.
type SafeBrowsing struct {
	options Options
	cache   cache[listings]
}

// NewSafeBrowsing returns the provider.
func NewSafeBrowsing(options Options) *SafeBrowsing {
	return &SafeBrowsing{options.withDefaults("https://safebrowsing.googleapis.com"), newCache[listings]()}
}

// Name implements [Provider].
func (*SafeBrowsing) Name() string { return "Google Safe Browsing" }

// Check implements [Provider]. One request covers about a hundred typical URLs.
func (s *SafeBrowsing) Check(ctx context.Context, urls []string, spend func(context.Context) error) (map[string]Verdict, error) {
	now := s.options.Now()
	hashes := make(map[string][]fullHash, len(urls))
	known := map[prefix]listings{}
	requested := map[prefix]bool{}
	var unknown []prefix
	for _, u := range urls {
		hashes[u] = hashesOf(u)
		for _, hash := range hashes[u] {
			p := prefix(hash[:])
			if listed, ok := s.cache.get(p[:], now); ok {
				known[p] = listed
			} else if !requested[p] {
				requested[p] = true
				unknown = append(unknown, p)
			}
		}
	}
	var err error
	for batch := range slices.Chunk(unknown, maxPrefixes) {
		if err = spend(ctx); err != nil {
			break
		}
		if err = s.search(ctx, batch, known); err != nil {
			break
		}
	}
	verdicts := make(map[string]Verdict, len(urls))
	for u := range hashes {
		if verdict, ok := verdictOf(hashes[u], known); ok {
			verdicts[u] = verdict
		}
	}
	return verdicts, err
}

func hashesOf(rawURL string) []fullHash {
	var hashes []fullHash
	for _, expression := range expressions(rawURL) {
		hashes = append(hashes, sha256.Sum256([]byte(expression)))
	}
	return hashes
}

// verdictOf returns a hit if any hash is listed. Otherwise ok reports whether the provider has answered for every hash.
func verdictOf(hashes []fullHash, known map[prefix]listings) (verdict Verdict, ok bool) {
	ok = true
	for _, hash := range hashes {
		listed, answered := known[prefix(hash[:])]
		if listed[hash].Hit() {
			return listed[hash], true
		}
		ok = ok && answered
	}
	return Verdict{}, ok
}

// search makes one request, and adds its answer about each prefix to known.
func (s *SafeBrowsing) search(ctx context.Context, prefixes []prefix, known map[prefix]listings) error {
	query := url.Values{}
	for _, p := range prefixes {
		query.Add("hashPrefixes", base64.StdEncoding.EncodeToString(p[:]))
	}
	requestedAt := s.options.Now()
	body, contentType, err := s.options.get(ctx, "/v5/hashes:search", query)
	if err != nil {
		return err
	}
	reply, err := readSearchReply(body, contentType)
	if err != nil {
		return err
	}
	found := map[prefix]listings{}
	for _, listed := range reply.FullHashes {
		if reason := listed.reason(); reason != "" {
			p := prefix(listed.FullHash)
			if found[p] == nil {
				found[p] = listings{}
			}
			found[p][fullHash(listed.FullHash)] = Verdict{Reason: reason, Expires: requestedAt.Add(Lifetime)}
		}
	}
	for _, p := range prefixes {
		ttl := min(reply.ttl, 24*time.Hour)
		if found[p] != nil {
			ttl = min(ttl, hitTTL)
		}
		known[p] = found[p]
		s.cache.put(p[:], found[p], requestedAt.Add(ttl))
	}
	return nil
}
