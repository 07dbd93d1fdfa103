package formats

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// This file keeps a link that was deleted, disabled or protected in its old system from being imported as open.

// PasswordRemark is the remark for a link whose password is not in the file.
var PasswordRemark = Remark{
	Field: fieldPassword, Closed: true,
	Message: "The link had a password, which cannot be moved, so it is imported as disabled unless it has one here. Set a password and enable it.",
}

// These words mark a link as deleted or disabled, either as its status or as the name of a flag column.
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
	switch word := normaliseName(cell); {
	case isNull(cell):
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
	switch word := normaliseName(cell); {
	case slices.Contains(deletedWords, word):
		r.Skip = "The link was deleted."
	case word == "protected", word == "passwordprotected":
		r.lock()
	case word == "expired":
		// A past expiry is enough to close the link, and lets its owner reopen it by setting a later one. In
		// Hopline's own export the status is derived from the expiry column, so that column alone decides.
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
	// A false "banned" column does not mean that a disabled link should be enabled.
	case normaliseName(r.layout.Columns[r.column]) != "banned" && !isNull(cell):
		r.Enabled = true
	}
	return nil
}

// readPassword treats any truthy cell as a password, except in Hopline's own JSON, which includes the hash.
func (r *row) readPassword(cell string) error {
	if isTruthy(cell) && (r.layout.Format != Hopline || r.JSON == nil) {
		r.lock()
	}
	return nil
}

// lock disables a link that had a password. Its remark never quotes the cell, which may be the password.
func (r *row) lock() {
	if !r.hadPassword {
		r.Remarks = append(r.Remarks, PasswordRemark)
	}
	r.Locked = r.Locked || !r.Disabled
	r.Disabled, r.hadPassword = true, true
}

// disable marks the link as disabled, and adds a remark for the first cause only.
func (r *row) disable(field Field, cell string) {
	if !r.Disabled || r.Locked {
		r.Remarks = append(r.Remarks, Remark{Field: field, Message: "The link is imported as disabled, because of " + r.quote(cell) + ".", Closed: true})
	}
	r.Disabled, r.Locked = true, false
}

// isTruthy reports whether a cell is anything but a way to write "no" or "none".
func isTruthy(cell string) bool {
	if value, isFlag := parseFlag(cell); isFlag {
		return value
	}
	return !strings.EqualFold(cell, "unprotected") && !strings.HasPrefix(cell, "0000-00-00") && !strings.HasPrefix(cell, "0001-01-01") && !emptyJSON.MatchString(cell)
}

var emptyJSON = regexp.MustCompile(`^(\[\s*\]|\{(\s*"\w+"\s*:\s*null\s*,?)*\s*\})$`)
