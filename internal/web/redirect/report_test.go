package redirect_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/abuse/moderation"
	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

var filledIn = url.Values{
	"link": {"odd"}, "category": {"PHISHING"}, "details": {"one\r\n</textarea>two"}, "contact": {"reporter@example.com"},
}.Encode()

func (s *site) report(body string, headers ...string) *httptest.ResponseRecorder {
	r := request(http.MethodPost, "/-/report", append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
	r.Body = io.NopCloser(strings.NewReader(body))
	return s.serve(r)
}

func TestTheReportFormIsFilledInFromTheQueryAsText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.BasePath = "/shorts"

	w := s.get("/shorts/-/report?link=" + url.QueryEscape(`"><b>`))
	assertPage(t, w, http.StatusOK)
	assert.Contains(t, w.Body.String(), `value="&#34;&gt;&lt;b&gt;"`)
	assert.Contains(t, w.Body.String(), `<option value="PHISHING">Phishing</option>`)
	assert.Contains(t, w.Header().Get("Content-Security-Policy"), "form-action 'self'")
	assertPage(t, s.do(http.MethodPut, "/shorts/-/report"), http.StatusMethodNotAllowed)
}

func TestOnlyAReadableReportFromThisSiteIsFiled(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var filed []moderation.ReportInput
	s.opts.Report = func(_ context.Context, caller auth.Caller, input moderation.ReportInput) error {
		assert.Equal(t, "192.0.2.1", caller.Address.String())
		filed = append(filed, input)
		return nil
	}

	assertPage(t, s.report(filledIn, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden)
	assertPage(t, s.report(filledIn+"%zz"), http.StatusBadRequest)
	assertPage(t, s.report(filledIn+strings.Repeat("x", 64<<10)), http.StatusRequestEntityTooLarge)
	assertPage(t, s.report(filledIn, "Sec-Fetch-Site", "same-origin"), http.StatusOK)
	assert.Equal(t, []moderation.ReportInput{
		{Link: "odd", Category: "PHISHING", Details: "one\n</textarea>two", Contact: "reporter@example.com"},
	}, filed)
}

func TestARefusedReportComesBackWithItsCauseAndAllThatWasTyped(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var refusal error
	s.opts.Report = func(context.Context, auth.Caller, moderation.ReportInput) error { return refusal }
	for status, c := range map[int]struct {
		err              error
		want, retryAfter string
	}{
		422: {fault.New(fault.NotFound, "No such link.").On("link"), "No such link.", ""},
		429: {&fault.Error{Code: fault.RateLimited, Message: "Too many.", RetryAfter: time.Minute}, "Too many.", "60"},
		503: {errors.New("internal detail"), "could not be saved", "5"},
	} {
		refusal = c.err
		w := s.report(filledIn)
		assertPage(t, w, status)
		assert.Equal(t, c.retryAfter, w.Header().Get("Retry-After"))
		for _, want := range []string{c.want, `value="odd"`, `"PHISHING" selected`, "&lt;/textarea&gt;two", "reporter@example.com"} {
			assert.Contains(t, w.Body.String(), want)
		}
		assert.NotContains(t, w.Body.String(), "internal detail")
	}
}
