package shlink

import (
	"net/http"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
)

func (a *api) createLink(r *request) (any, error) {
	in := r.body
	input := link.Input{
		// A null expiry is what clients send for an empty field, so it does not lift the installation's default lifetime.
		Settings: link.Settings{
			URL: in.required("longUrl"), Title: in.text("title"), Tags: in.texts("tags"),
			StartsAt: in.time("validSince"), ExpiresAt: in.time("validUntil"), MaxClicks: in.number("maxVisits", 1, 0),
		},
		Domain: ptr.OrNil(a.host(in.text("domain"))), ReuseExisting: in.flag("findIfExists", false),
	}
	input.ForwardQuery = in.flag("forwardQuery", true)
	in.flag("crawlable", false) // False is the default of most clients. The answer says that the link is crawlable.
	if prefix, slug := in.text("pathPrefix"), in.text("customSlug"); slug != "" {
		input.Alias = new(prefix + slug)
	} else {
		input.Prefix = ptr.OrNil(strings.TrimSuffix(prefix, "/"))
	}
	if in.text("shortCodeLength") != "" && input.Alias == nil {
		in.refuse("shortCodeLength", "Hopline chooses the length of a code. Leave the length empty, or give a custom slug.")
	}
	if err := in.finish(); err != nil {
		return nil, err
	}
	return a.create(r, input)
}

// shorten is for tools that can only open a URL. As in Shlink, it gives the same link for the same URL, if the caller may read links.
func (a *api) shorten(r *request) (any, error) {
	input := link.Input{Settings: link.Settings{URL: r.query.required("longUrl")}, ReuseExisting: r.caller.Has(auth.ReadLinks)}
	input.ForwardQuery = true
	format := r.query.choice("format", "json", "txt")
	if err := r.query.err(); err != nil {
		return nil, err
	}
	shown, err := a.create(r, input)
	if format == "txt" {
		return text(shown.ShortURL), err
	}
	return shown, err
}

func (a *api) create(r *request, input link.Input) (shortURL, error) {
	made, err := a.Links.Create(r.ctx, r.caller, input, "")
	if fault.CodeOf(err) == fault.AliasTaken && input.Alias != nil {
		err = newProblem(http.StatusBadRequest, "non-unique-slug", "%s", fault.All(err)[0].Message).with("customSlug", *input.Alias)
	}
	if err != nil {
		return shortURL{}, err
	}
	return a.showWritten(r, made.Link), nil
}
