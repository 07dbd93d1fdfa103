package formats

import (
	"cmp"
	"errors"
	"strings"
)

// A link that was closed where it came from must not open by moving.

// PasswordNote is the [Record.Note] of a link whose password the file does not bring along.
const PasswordNote = "The link had a password, which cannot be moved, so it is imported as disabled unless it has one here. Set a password and enable it."

func (r *row) readStatus(cell string) error {
	switch strings.ToLower(cell) {
	case "deleted", "removed":
		r.Skip = "The link was deleted."
	case "blocked", "banned":
		r.disable("The link was blocked, so it is imported as disabled.")
	case "used_up":
		r.Spent = new(max(*cmp.Or(r.Spent, new(int64)), int64(r.MaxClicks)))
	case "disabled", "inactive", "deactivated", "paused":
		r.Disabled = true
	default:
		if active, ok := parseFlag(cell); ok && !active && !absent(cell) {
			r.Disabled = true
		}
	}
	return nil
}

func (r *row) readDisabled(cell string) error {
	disabled, ok := parseFlag(cell)
	switch {
	case !ok:
		return errors.New("is neither true nor false")
	case disabled && r.format == Kutt:
		r.disable("The link was banned, so it is imported as disabled.")
	case disabled:
		r.Disabled = true
	}
	return nil
}

// readPassword takes anything but a "no" for a password. Hopline's own JSON brings the hash along.
func (r *row) readPassword(cell string) error {
	if protected, ok := parseFlag(cell); (protected || !ok) && (r.format != Hopline || r.JSON == nil) {
		r.Locked = !r.Disabled // The status has been read by now.
		r.disable(PasswordNote)
	}
	return nil
}

func (r *row) disable(note string) {
	r.Disabled = true
	r.Note = strings.TrimSpace(r.Note + " " + note)
}
