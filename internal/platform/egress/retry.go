package egress

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// RetryAfter parses a Retry-After header, which has seconds or a date. It returns zero for anything else.
func RetryAfter(header string, now time.Time) time.Duration {
	var pause time.Duration
	// A number that is out of range comes back as the largest.
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		pause = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		pause = at.Sub(now)
	}
	return max(pause, 0)
}
