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

// A callError is a call that the server refused or did not answer.
type callError struct {
	message string
	// retryAfter is zero if trying again would not help.
	retryAfter time.Duration
}

func (f *callError) Error() string { return f.message }

func (c *client) unreachable(err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	return &callError{fmt.Sprintf("no answer from %s: %v\nIs the server running, and is HOPLINE_BASE_URL its address?", c.base, err), retryPause}
}

// notTheAPI returns the error for a response from something else, such as a proxy or another site.
func (c *client) notTheAPI(response *http.Response) *callError {
	answer := response.Status
	if to := response.Header.Get("Location"); to != "" {
		answer += " to " + to
	}
	return &callError{message: fmt.Sprintf("%s answered %s, which is not from Hopline's API. Check HOPLINE_BASE_URL, with its scheme and path, and any proxy in between.", c.base, answer)}
}

// problemError reads the problem document of a failed response. Under each mistake it shows the flag to change.
func (c *client) problemError(response *http.Response) error {
	var problem struct {
		Code, Detail string
		Errors       []struct{ Field, Detail string }
	}
	failed := c.notTheAPI(response)
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) == nil && problem.Code != "" && problem.Detail != "" {
		var lines []string
		for _, mistake := range problem.Errors {
			lines = append(lines, mistake.Detail+flagHints(c.flags, mistake.Field))
		}
		if len(lines) == 0 {
			lines = append(lines, problem.Detail)
		}
		if response.StatusCode == http.StatusUnauthorized {
			lines = append(lines, "Check that HOPLINE_API_KEY is a key of "+c.base+".")
		}
		failed.message = strings.Join(lines, "\n")
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		failed.retryAfter = max(time.Duration(seconds)*time.Second, retryPause)
	}
	return failed
}
