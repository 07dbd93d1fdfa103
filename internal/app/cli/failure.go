package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A failure is a call that the server refused or did not answer.
type failure struct {
	message string
	// retryAfter is zero if trying again would not help.
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.message }

// hints gives the flag for what the server asks in its own words, by the field at fault.
var hints = map[string]string{
	"mapping":    "Name a column with --map, as in --map url=COLUMN.",
	"date_order": "Add --date-order dmy, mdy or ymd.",
}

func (c *client) unreachable(err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	return &failure{fmt.Sprintf("no answer from %s: %v\nIs the server running, and is HOPLINE_BASE_URL its address?", c.base, err), retryPause}
}

// stranger is for an answer that is not the API's, such as a proxy's or another site's.
func (c *client) stranger(response *http.Response) *failure {
	answer := response.Status
	if to := response.Header.Get("Location"); to != "" {
		answer += " to " + to
	}
	return &failure{message: fmt.Sprintf("%s answered %s, which is not from Hopline's API. Check HOPLINE_BASE_URL, with its scheme and path, and any proxy in between.", c.base, answer)}
}

func (c *client) refusal(response *http.Response) error {
	var problem struct {
		Code, Detail string
		Errors       []struct{ Field, Detail string }
	}
	failed := c.stranger(response)
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) == nil && problem.Code != "" && problem.Detail != "" {
		lines := []string{problem.Detail}
		for _, mistake := range problem.Errors {
			if mistake.Detail != problem.Detail {
				lines = append(lines, mistake.Detail)
			}
			if hint := hints[mistake.Field]; hint != "" {
				lines = append(lines, hint)
			}
		}
		if response.StatusCode == http.StatusUnauthorized {
			lines = append(lines, "Check that HOPLINE_API_KEY is a key of "+c.base+".")
		}
		failed.message = asFlags.Replace(strings.Join(lines, "\n"))
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		failed.retryAfter = max(time.Duration(seconds)*time.Second, retryPause)
	}
	return failed
}
