package visitor

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAnUntrustedPrivateProxyIsWarnedOfHourlyWithoutAnAddress(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	now := time.Now()
	proxies := sampleProxies.Warning(slog.New(slog.NewTextHandler(&log, nil)), func() time.Time { return now })
	warnings := func() int { return strings.Count(log.String(), "HOPLINE_TRUSTED_PROXIES") }

	proxies.Client(forwarded("10.0.0.2:1", "203.0.113.7"))
	proxies.Client(forwarded("198.51.100.1:1", "203.0.113.7"))
	proxies.Client(forwarded("192.168.0.9:1"))
	assert.Zero(t, warnings(), "trusted, public, and not forwarding")

	for range 3 {
		assert.Equal(t, "192.168.0.9", proxies.Client(forwarded("192.168.0.9:1", "203.0.113.7")).String())
	}
	assert.Equal(t, 1, warnings())

	now = now.Add(time.Hour)
	proxies.Client(forwarded("[::1]:1", "203.0.113.7"))
	assert.Equal(t, 2, warnings())
	assert.NotContains(t, log.String(), "192.168.0.9")
	assert.NotContains(t, log.String(), "203.0.113.7")
}
