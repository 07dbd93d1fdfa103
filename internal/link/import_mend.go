package link

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/destination"
	"hopline/internal/fault"
)

// mend cuts or leaves out what a link could not have and can do without, and returns a remark for each.
// What says where a link leads, or who may follow it, is never mended.
func (a *Arrival) mend(now time.Time) (remarks error) {
	dropped := func(what string, err error) bool {
		if err != nil {
			remarks = errors.Join(remarks, leftOut(what, err))
		}
		return err != nil
	}
	if fault.CheckLine("title", "title", a.Title, maxTitle) != nil {
		a.Title = tidyTitle(a.Title)
		remarks = invalid("title", "The title is cut to one line of at most %d characters.", maxTitle)
	}
	if CheckTags(a.Tags) != nil {
		var kept []string
		for _, tag := range a.Tags {
			more, err := checkTags(append(slices.Clip(kept), tag))
			if err != nil && len(kept) == maxTags {
				remarks = errors.Join(remarks, tooMuch("tags", "A link can have %d tags, so %.70q and those after it are left out.", maxTags, tag))
				break
			}
			if !dropped(fmt.Sprintf("The tag %.70q", tag), err) {
				kept = more
			}
		}
		a.Tags = kept
	}
	if dropped("The external id", fault.CheckLine("externalId", "external id", a.ExternalID, maxExternalID)) {
		a.ExternalID = ""
	}
	if _, err := checkMetadata(a.Metadata); dropped("The metadata", err) {
		a.Metadata = nil
	}
	if a.Redirect != 0 {
		if _, err := checkRedirect(a.Redirect); dropped("The redirect type", err) {
			a.Redirect = 0
		}
	}
	if a.FallbackURL != "" {
		if _, problem := destination.Parse(a.FallbackURL); problem != nil && dropped("The fallback URL", problem.On("fallbackUrl")) {
			a.FallbackURL = ""
		}
	}
	// A time without an offset can be this far ahead, when it is read in the wrong zone.
	const zoneSlack = 26 * time.Hour
	if at := a.CreatedAt; !at.IsZero() && (at.Unix() < 0 || at.After(now.Add(zoneSlack))) {
		a.CreatedAt = time.Time{}
		dropped("The creation date "+at.Format(time.DateOnly), invalid("createdAt", "It must lie between 1970 and now."))
	}
	return remarks
}

// leftOut turns the refusal of a value into a remark that the link has arrived without it.
func leftOut(what string, refusal error) error {
	cause := fault.All(refusal)[0]
	return fault.New(cause.Code, "%s is left out. %s", what, cause.Message).On(cause.Field)
}
