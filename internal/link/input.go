package link

import (
	"time"

	"hopline/internal/link/shortcode"
)

// Input describes a new link. Only its URL must be given. Without an expiry the link gets the installation's
// default lifetime, and with a null one it never expires. Null in any other field is the same as leaving it out.
type Input struct {
	Settings
	Blanks Blanks

	Alias, Domain, Prefix *string
	// CodeStyle is the installation's when empty.
	CodeStyle shortcode.Style
	// ReuseExisting asks for the workspace's active link that was made from the same input.
	ReuseExisting bool
	// ExpiresInDays counts from the link's creation, in place of ExpiresAt.
	ExpiresInDays *int
	// These are as in [Edit].
	Password, UTMTemplate *string
	FetchTitle            bool
}

// AsInput returns the input that makes a new link from the edit's fields.
func (e Edit) AsInput() Input {
	return Input{
		Settings: e.Settings, Blanks: e.Blanks, Alias: e.Alias.Value, Password: e.Password.Value, UTMTemplate: e.UTMTemplate.Value,
		FetchTitle: e.FetchTitle.Value != nil && *e.FetchTitle.Value,
	}
}

// AsEdit returns the input as a change to an empty link. Its error concerns only the expiry.
func (in Input) AsEdit(now time.Time) (Edit, error) {
	edit := Edit{
		Settings: in.Settings, Blanks: Blanks{zero: in.Blanks.zero &^ bitsOf("redirectType")}, FetchTitle: Set(in.FetchTitle),
		Alias: UnlessNil(in.Alias), Password: UnlessNil(in.Password), UTMTemplate: UnlessNil(in.UTMTemplate),
	}
	edit.Give("url", in.URL)

	const maxDays = 36500
	switch days := in.ExpiresInDays; {
	case days == nil:
	case in.GivesExpiry():
		return edit, Invalid("expiresInDays", "Give the expiry as a time or as a number of days, not both.")
	case *days < 1 || *days > maxDays:
		return edit, Invalid("expiresInDays", "The number of days must be from 1 to %d.", maxDays)
	default:
		edit.ExpiresAt = now.AddDate(0, 0, *days)
	}
	return edit, nil
}

// GivesExpiry reports whether the input has ExpiresAt, as a time or as null.
func (in Input) GivesExpiry() bool {
	return (&Edit{Settings: in.Settings, Blanks: in.Blanks}).Gives("expiresAt")
}
