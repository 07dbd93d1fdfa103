package imports

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// dispensable describes the fields that a link can do without. Where a link leads, and who may follow it, is not among them.
var dispensable = map[string]string{
	"externalId": "The external id", "metadata": "The metadata", "redirectType": "The redirect type", "fallbackUrl": "The fallback URL",
}

// repair cuts or leaves out the refused values that a link can do without, and returns a remark for each.
func repair(edit *link.Edit, refusals error) (remarks error) {
	for _, refusal := range fault.All(refusals) {
		var remark error
		switch what := dispensable[refusal.Field]; {
		case refusal.Field == "title":
			edit.Title = link.TidyTitle(edit.Title)
			remark = link.Invalid("title", "The title is cut, since it had a control character or over %d characters.", link.MaxTitle)
		case refusal.Field == "tags":
			edit.Tags, remark = repairTags(edit.Tags)
		case refusal.Field == "fallbackUrl" && refusal.Code != fault.InvalidURL:
			// One that is on a block list, or too long, fails its row.
		case what != "":
			edit.Omit(refusal.Field)
			remark = leftOut(what, refusal)
		}
		remarks = errors.Join(remarks, remark)
	}
	return remarks
}

// repairDate leaves out a creation date that cannot be right, and then returns a remark.
func repairDate(row *Row, now time.Time) error {
	// A time without an offset can be this far ahead, when it is read in the wrong zone.
	const zoneSlack = 26 * time.Hour
	if at := row.CreatedAt; !at.IsZero() && (at.Unix() < 0 || at.After(now.Add(zoneSlack))) {
		row.CreatedAt = time.Time{}
		return link.Invalid("createdAt", "The creation date %s is left out. It must lie between 1970 and now.", at.Format(time.DateOnly))
	}
	return nil
}

func repairTags(given []string) (kept []string, remarks error) {
	for _, tag := range given {
		switch more, err := link.CheckTags("tags", append(slices.Clip(kept), tag)); {
		case err == nil:
			kept = more
		case len(kept) == link.MaxTags:
			return kept, errors.Join(remarks, link.OverLimit("tags", "A link can have %d tags, so %.70q and those after it are left out.", link.MaxTags, tag))
		default:
			remarks = errors.Join(remarks, leftOut(fmt.Sprintf("The tag %.70q", tag), err))
		}
	}
	return kept, remarks
}

// leftOut turns the refusal of a value into a remark that the link is imported without it.
func leftOut(what string, refusal error) error {
	cause := fault.All(refusal)[0]
	return fault.New(cause.Code, "%s is left out. %s", what, cause.Message).On(cause.Field)
}
