package link

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hopline/internal/platform/fault"
)

// mend cuts or leaves out what a link could not have and can do without, and returns a remark for each.
// What says where a link leads, or who may follow it, is never mended.
func (s *Store) mend(a *Arrival, now time.Time) (remarks error) {
	note := func(remark error) { remarks = errors.Join(remarks, remark) }
	if fault.CheckLine("title", "title", a.Title, maxTitle) != nil {
		a.Title = tidyTitle(a.Title)
		note(invalid("title", "The title is cut, since it had a control character or over %d characters.", maxTitle))
	}
	if CheckTags(a.Tags) != nil {
		var err error
		a.Tags, err = mendTags(a.Tags)
		note(err)
	}
	if err := fault.CheckLine("externalId", "external id", a.ExternalID, maxExternalID); err != nil {
		a.ExternalID = ""
		note(leftOut("The external id", err))
	}
	if _, err := checkMetadata(a.Metadata); err != nil {
		a.Metadata = nil
		note(leftOut("The metadata", err))
	}
	if _, err := checkRedirect(cmp.Or(a.Redirect, http.StatusFound)); err != nil {
		a.Redirect = 0
		note(leftOut("The redirect type", err))
	}
	if a.FallbackURL != "" {
		// One that is on a block list still fails its row.
		if _, err := s.destinationOf("fallbackUrl", "", false)(a.FallbackURL); fault.CodeOf(err) == fault.InvalidURL {
			a.FallbackURL = ""
			note(leftOut("The fallback URL", err))
		}
	}
	// A time without an offset can be this far ahead, when it is read in the wrong zone.
	const zoneSlack = 26 * time.Hour
	if at := a.CreatedAt; !at.IsZero() && (at.Unix() < 0 || at.After(now.Add(zoneSlack))) {
		a.CreatedAt = time.Time{}
		note(invalid("createdAt", "The creation date %s is left out. It must lie between 1970 and now.", at.Format(time.DateOnly)))
	}
	return remarks
}

func mendTags(given []string) (kept []string, remarks error) {
	for _, tag := range given {
		switch more, err := checkTags(append(slices.Clip(kept), tag)); {
		case err == nil:
			kept = more
		case len(kept) == maxTags:
			return kept, errors.Join(remarks, tooMuch("tags", "A link can have %d tags, so %.70q and those after it are left out.", maxTags, tag))
		default:
			remarks = errors.Join(remarks, leftOut(fmt.Sprintf("The tag %.70q", tag), err))
		}
	}
	return kept, remarks
}

// leftOut turns the refusal of a value into a remark that the link has arrived without it.
func leftOut(what string, refusal error) error {
	cause := fault.All(refusal)[0]
	return fault.New(cause.Code, "%s is left out. %s", what, cause.Message).On(cause.Field)
}
