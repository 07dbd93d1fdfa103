package redirect

import (
	"net/http"

	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

const maxPasswordFormBytes = 16 << 10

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
	right, err := h.opts.Passwords.Guess(ctx, h.opts.Limiter, h.opts.Client(v.r), string(target.ID), typed, target.Extras.PasswordHash)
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
