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
	// unknown says nothing of the page: it was not asked for, or the fault may be at this end.
	unknown health = iota
	alive
	dead
	// throttled is a host's request to be left alone.
	throttled
)

// probe tries HEAD, and GET unless that settles it, since many servers get HEAD wrong. It reads no body.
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
		return unknown // A sign-in or a guard against robots, which a person may well get past.
	}
}

// inconclusive reports whether a visitor, with another network and with cookies, might not meet err.
func inconclusive(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return !dns.IsNotFound
	}
	return errors.Is(err, egress.ErrRefused) || errors.Is(err, egress.ErrRedirects) || errors.Is(err, syscall.ENETUNREACH)
}
