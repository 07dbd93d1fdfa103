package formats

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A link that was closed where it came from must not open by moving.

// PasswordRemark is about a link whose password the file does not bring along.
var PasswordRemark = Remark{
	Field: fieldPassword, Closed: true,
	Message: "The link had a password, which cannot be moved, so it is imported as disabled unless it has one here. Set a password and enable it.",
}

// These close a link as its status, or as the name of a flag.
var (
	deletedWords  = []string{"deleted", "removed", "trashed", "trash"}
	disabledWords = []string{
		"blocked", "banned", "suspended", "flagged", "spam", "revoked", "disabled", "inactive", "notactive", "deactivated", "paused", "closed",
		"locked", "private", "draft", "unpublished",
	}
)

var errNoFlag = errors.New("is neither true nor false")

func (r *row) readStatus(cell string) error {
	if r.closeByStatus(cell) {
		return nil
	}
	active, isFlag := parseFlag(cell)
	switch word := fold(cell); {
	case absent(cell):
	case active, word == "active", word == "enabled", word == "live", word == "published":
		r.Enabled = true
	case isFlag:
		r.disable(fieldStatus, cell)
	// Archiving only hides a link from its owner's list.
	case word == "archived", word == "hidden", word == "scheduled", word == "domainremoved":
	default:
		r.remark(fieldStatus, "%s is not a known status, so it is left out. Disable the link if it should not work.", r.quote(cell))
	}
	return nil
}

// closeByStatus reports whether the cell is a status that keeps visitors out, and acts on it if so.
func (r *row) closeByStatus(cell string) bool {
	switch word := fold(cell); {
	case slices.Contains(deletedWords, word):
		r.Skip = "The link was deleted."
	case word == "protected", word == "passwordprotected":
		r.lock()
	case word == "expired":
		// An expiry that has passed closes the link by itself, and a later one can open it again.
		// Hopline's own status only repeats what its column of expiries had at the export.
		repeats := r.layout.Format == Hopline && r.layout.column(fieldExpiresAt) >= 0
		if !repeats && (r.ExpiresAt.IsZero() || r.ExpiresAt.After(r.layout.Now)) {
			r.disable(fieldStatus, cell)
		}
	case word == "usedup":
		if r.Spent = new(max(*cmp.Or(r.Spent, new(int64)), int64(r.MaxClicks))); r.MaxClicks == 0 {
			r.disable(fieldStatus, cell)
		}
	case slices.Contains(disabledWords, word):
		r.disable(fieldStatus, cell)
	default:
		return false
	}
	return true
}

func (r *row) readDisabled(cell string) error {
	disabled, ok := parseFlag(cell)
	switch {
	case !ok:
		return errNoFlag
	case disabled:
		r.disable(fieldDisabled, cell)
	// Not being banned is not a wish to be enabled.
	case fold(r.layout.Columns[r.column]) != "banned" && !absent(cell):
		r.Enabled = true
	}
	return nil
}

// readPassword takes anything but a "no" for a password. Hopline's own JSON brings the hash along.
func (r *row) readPassword(cell string) error {
	if affirms(cell) && (r.layout.Format != Hopline || r.JSON == nil) {
		r.lock()
	}
	return nil
}

// lock never quotes the cell, which may be the password.
func (r *row) lock() {
	if !r.hadPassword {
		r.Remarks = append(r.Remarks, PasswordRemark)
	}
	r.Locked = r.Locked || !r.Disabled
	r.Disabled, r.hadPassword = true, true
}

// disable gives the first cause only.
func (r *row) disable(field Field, cell string) {
	if !r.Disabled || r.Locked {
		r.Remarks = append(r.Remarks, Remark{Field: field, Message: "The link is imported as disabled, because of " + r.quote(cell) + ".", Closed: true})
	}
	r.Disabled, r.Locked = true, false
}

// affirms reports whether a cell is anything but a way to write "no" or "none".
func affirms(cell string) bool {
	if value, isFlag := parseFlag(cell); isFlag {
		return value
	}
	return !strings.EqualFold(cell, "unprotected") && !strings.HasPrefix(cell, "0000-00-00") && !strings.HasPrefix(cell, "0001-01-01") && !emptyJSON.MatchString(cell)
}

var emptyJSON = regexp.MustCompile(`^(\[\s*\]|\{(\s*"\w+"\s*:\s*null\s*,?)*\s*\})$`)
