package redirect

import (
	"net/http"
	"net/netip"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/web/middleware"
)

const (
	maxPasswordFormBytes = 16 << 10
	attemptWindow        = 15 * time.Minute
)

// Only wrong passwords are counted.
var (
	attemptsOnLink = ratelimit.Policy{Name: "link-password", Limit: 10, Window: attemptWindow, What: "wrong passwords"}
	// attemptsByClient keeps one client from occupying the hasher by guessing at many links.
	attemptsByClient = ratelimit.Policy{Name: "link-password-client", Limit: 100, Window: attemptWindow, What: "wrong passwords"}
	// attemptsByAll bounds guessing from many addresses. It is high since it stops honest visitors too.
	attemptsByAll = ratelimit.Policy{Name: "link-password-all", Limit: 1000, Window: attemptWindow, What: "wrong passwords for this link"}
)

// unlock reports whether the request brings the link's password. If not, it has been answered.
func (h *Handler) unlock(v visit, target *link.Target) bool {
	refusal, ok := h.checkPassword(v, target)
	if !ok {
		refusal.serve(v.w, v.r)
	}
	return ok
}

func (h *Handler) checkPassword(v visit, target *link.Target) (refusal page, ok bool) {
	form := func(status int, problem string) page { return passwordPage(v, target, status, problem) }
	switch {
	// Another site's page must not make its visitors guess, nor use up their attempts.
	case isRead(v.r), v.r.Method == http.MethodPost && (isCrossSite(v.r) || !isClick(v.r)):
		return form(http.StatusOK, ""), false
	case v.r.Method != http.MethodPost:
		return onlyGetPostPage, false
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxPasswordFormBytes)
	// The error may be about the query string, which is only passed on to the destination.
	err := v.r.ParseForm()
	typed := v.r.PostForm.Get("password")
	switch {
	case typed == "" && err != nil && v.r.ContentLength != 0:
		return form(http.StatusBadRequest, "The form could not be read. Enter the password again."), false
	case typed == "": // As after Continue on another page.
		return form(http.StatusOK, ""), false
	}

	ctx := admission.WithWait(v.r.Context(), h.opts.Wait)
	client := h.opts.Client(v.r)
	right, err := h.opts.Limiter.Guess(ctx, client, attemptCounters(target.ID, client), func() (bool, error) {
		return h.opts.Passwords.Unlocks(ctx, client, typed, target.Extras.PasswordHash)
	})
	switch problems := fault.All(err); {
	case len(problems) > 0:
		return form(middleware.Status(problems[0].Code), problems[0].Message).retryAfter(problems[0].RetryAfter), false
	case err != nil:
		h.logFailure(v, err)
		return form(http.StatusServiceUnavailable, "The password could not be checked just now. Enter it again in a moment.").retryAfter(briefRetry), false
	case !right:
		return form(http.StatusForbidden, "That is not the password. Capital and small letters count as different."), false
	default:
		return page{}, true
	}
}

func attemptCounters(id link.ID, client netip.Addr) []ratelimit.Counter {
	return []ratelimit.Counter{
		attemptsOnLink.For(string(id) + " " + admission.ClientNetwork(client).String()),
		attemptsByClient.ForAddress(client),
		attemptsByAll.For(string(id)),
	}
}

func passwordPage(v visit, target *link.Target, status int, problem string) page {
	text := []string{"Enter the password that came with it. Never enter the password of one of your own accounts here."}
	if target.Capped {
		text = append(text, cappedNotice)
	}
	return render(status, pageData{
		Label: "Protected link", Title: "This link needs a password", Text: text,
		Password: true, Problem: problem, Button: "Open", Action: v.continueAction(),
		Notes: []note{v.reportNote()},
	})
}
