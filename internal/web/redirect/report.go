package redirect

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"hopline/internal/abuse/moderation"
	"hopline/internal/auth"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

const (
	reportPath     = "/-/report"
	maxReportBytes = 64 << 10
	reportTimeout  = 5 * time.Second
)

var reportedPage = render(http.StatusOK, pageData{
	Label: "Report sent",
	Title: "Thank you",
	Text:  []string{"The link is now waiting for an administrator to review it. A report alone does not block a link."},
})

// reportNote leads to the form, filled in with the visited link.
func (v visit) reportNote() note {
	named := v.code
	if v.site.Host != "" {
		named = v.site.Host + "/" + v.code
	}
	form := url.URL{Path: v.base + reportPath, RawQuery: url.Values{"link": {named}}.Encode()}
	return note{"Does it look like a scam?", "Report this link", form.String()}
}

// serveReport shows the public form for reporting a link, and files what it sends.
func (h *Handler) serveReport(v visit) {
	switch {
	case isRead(v.r):
		form := reportForm{ReportInput: moderation.ReportInput{Link: v.r.URL.Query().Get("link")}}
		form.page(http.StatusOK).serve(v.w, v.r)
	case v.r.Method == http.MethodPost:
		h.fileReport(v).serve(v.w, v.r)
	default:
		onlyGetPostPage.serve(v.w, v.r)
	}
}

// fileReport returns thanks, or the form as it was filled in and what is wrong with it.
func (h *Handler) fileReport(v visit) page {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxReportBytes)
	err := v.r.ParseForm()
	sent := v.r.PostForm
	form := reportForm{ReportInput: moderation.ReportInput{
		Link:     sent.Get("link"),
		Category: moderation.Category(sent.Get("category")),
		Details:  strings.ReplaceAll(sent.Get("details"), "\r\n", "\n"),
		Contact:  sent.Get("contact"),
	}}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return form.refuse(http.StatusRequestEntityTooLarge, "The report is larger than 64 KB. Go back and shorten it.")
	case err != nil:
		return form.refuse(http.StatusBadRequest, "The form could not be read. Fill it in and send it again.")
	case isCrossSite(v.r):
		// Otherwise any page could report links from the addresses of all its visitors.
		return form.refuse(http.StatusForbidden, "This report came from another site. Check it, and send it from here.")
	}

	ctx, cancel := context.WithTimeout(v.r.Context(), reportTimeout)
	defer cancel()
	input := form.ReportInput
	input.Link = h.withDomain(v, input.Link)
	err = h.opts.Report(ctx, auth.Caller{Address: h.opts.Client(v.r)}, input)
	form.Problems = fault.All(err)
	switch code := fault.CodeOf(err); {
	case err == nil:
		return reportedPage
	case code == fault.RateLimited:
		return form.page(http.StatusTooManyRequests).retryAfter(form.Problems[0].RetryAfter)
	case code.Correctable():
		return form.page(http.StatusUnprocessableEntity)
	default:
		if v.r.Context().Err() == nil {
			h.errorLog.Do(func() { h.opts.Log.ErrorContext(ctx, "filing a report", "error", err) })
		}
		return form.refuse(http.StatusServiceUnavailable, "The report could not be saved just now. Send it again in a moment.").retryAfter(briefRetry)
	}
}

// withDomain prefixes the branded domain to a code that was typed into that domain's form. A code may
// have dots and slashes, so its first segment counts as a host only if that host is served here.
func (h *Handler) withDomain(v visit, typed string) string {
	text := strings.Trim(strings.TrimSpace(typed), "/")
	if v.site.Host == "" || text == "" || strings.Contains(text, "://") {
		return typed
	}
	if first, _, hasPath := strings.Cut(text, "/"); hasPath {
		host, _ := destination.Host(first) // It is empty for what is no host.
		if site := h.opts.Site(host); h.isDefault(first) || h.isDefault(host) || site != nil && site.Host != "" {
			return typed
		}
	}
	return v.site.Host + "/" + text
}

// reportForm is the form's state, as the template reads it.
type reportForm struct {
	moderation.ReportInput
	Problems []*fault.Error
}

type choice struct {
	Value, Label string
	Chosen       bool
}

// Choices returns the categories, with NOT_THIS labelled "Not this".
func (f *reportForm) Choices() []choice {
	var choices []choice
	for _, category := range moderation.Categories() {
		value := string(category)
		label := strings.ToUpper(value[:1]) + strings.ToLower(strings.ReplaceAll(value[1:], "_", " "))
		choices = append(choices, choice{Value: value, Label: label, Chosen: category == f.Category})
	}
	return choices
}

// Invalid reports whether a problem names the field.
func (f *reportForm) Invalid(field string) bool {
	return slices.ContainsFunc(f.Problems, func(problem *fault.Error) bool { return problem.Field == field })
}

func (f *reportForm) refuse(status int, message string) page {
	f.Problems = []*fault.Error{{Message: message}}
	return f.page(status)
}

func (f *reportForm) page(status int) page {
	return render(status, pageData{
		Label: "Report abuse",
		Title: "Report a harmful link",
		Text:  []string{"An administrator will review it. Your IP address is not stored, and the link's owner is not told who reported it."},
		Form:  f,
	})
}
