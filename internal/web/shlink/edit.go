package shlink

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/web/middleware"
)

func (a *api) editLink(r *request) (any, error) {
	l, err := a.readLink(r, auth.ChangeLinks)
	if err != nil {
		return nil, err
	}
	edit, changed := readEdit(r.body, l)
	if err := r.body.finish(); err != nil {
		return nil, err
	}
	if changed {
		if l, err = a.Links.Update(r.ctx, r.caller, l.ID, edit); err != nil {
			return nil, r.asLinkProblem(err, "")
		}
	}
	return a.showWritten(r, l), nil
}

// readEdit returns what differs from the link. Clients send back every field, whether or not the user has touched it.
func readEdit(in *input, l *link.Link) (edit link.Edit, changed bool) {
	give := func(name string, value any, same bool) {
		if same {
			return
		}
		if changed = true; reflect.ValueOf(value).IsZero() {
			value = nil
		}
		edit.Give(name, value)
	}
	giveTime := func(from, name string, was time.Time) {
		if in.has(from) {
			at := in.time(from)
			// A time is shown in whole seconds, and must not lose the rest by being sent back.
			give(name, at, at.Equal(was) || at.Equal(was.Truncate(time.Second)))
		}
	}
	if url := in.text("longUrl"); url != "" {
		give("url", url, url == l.URL)
	}
	if in.has("title") {
		title := in.text("title")
		give("title", title, title == l.Title)
	}
	if in.values["tags"] != nil {
		tags := in.texts("tags")
		give("tags", tags, slices.Equal(tags, l.Tags))
	}
	giveTime("validSince", "startsAt", l.StartsAt)
	giveTime("validUntil", "expiresAt", l.ExpiresAt)
	if in.has("maxVisits") {
		limit := in.number("maxVisits", 1, 0)
		give("maxClicks", limit, limit == l.MaxClicks)
	}
	forward := in.flag("forwardQuery", l.ForwardQuery)
	give("forwardQuery", forward, forward == l.ForwardQuery)
	if !in.flag("crawlable", true) {
		in.refuse("crawlable", "Hopline lets crawlers follow every short URL. Leave it crawlable, or give the link a password in the dashboard.")
	}
	dropReadOnly(in, l)
	return edit, changed
}

// dropReadOnly takes the fields that no edit can set, where they only repeat what the link was shown with.
func dropReadOnly(in *input, l *link.Link) {
	var shown object
	_ = json.Unmarshal(middleware.JSON(showLink(l)), &shown) // It has just been encoded.
	for name, value := range shown {
		if name == "visitsSummary" || reflect.DeepEqual(in.values[name], value) {
			in.take(name)
		}
	}
}
