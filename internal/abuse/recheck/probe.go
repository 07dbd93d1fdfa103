package recheck

import (
	"context"
	"errors"
	"net"
	"net/http"
	"syscall"

	"hopline/internal/platform/egress"
)

const userAgent = "Hopline-LinkCheck/1 (checks that a short link's destination still exists)"

type health int

const (
	// unknown means that no request was made, or that the failure may be caused by this worker or its network.
	unknown health = iota
	alive
	dead
	// throttled means that the host answered 429.
	throttled
)

// probe sends HEAD, and GET if that fails, since many servers handle HEAD wrongly. It reads no body.
func (d DeadLinks) probe(ctx context.Context, url string) health {
	if h := d.request(ctx, http.MethodHead, url); h == alive || h == throttled {
		return h
	}
	return d.request(ctx, http.MethodGet, url)
}

func (d DeadLinks) request(ctx context.Context, method, url string) health {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return unknown
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := d.Client.Do(request)
	if err != nil {
		if ctx.Err() != nil || inconclusive(err) {
			return unknown
		}
		return dead
	}
	response.Body.Close()
	switch status := response.StatusCode; {
	case status < http.StatusBadRequest:
		return alive
	case status == http.StatusTooManyRequests:
		return throttled
	case status == http.StatusNotFound, status == http.StatusGone, status/100 == 5:
		return dead
	default:
		return unknown // This may be a sign-in page or a bot filter, which a person could get past.
	}
}

// inconclusive reports whether a visitor, with another network and with cookies, might not meet err.
func inconclusive(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return !dns.IsNotFound
	}
	return errors.Is(err, egress.ErrRefused) || errors.Is(err, egress.ErrRedirects) || errors.Is(err, syscall.ENETUNREACH)
}
