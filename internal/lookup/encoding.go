package lookup

import (
	"encoding/binary"
	"time"

	"hopline/internal/access"
	"hopline/internal/link"
)

// A link in Redis is a version byte, a byte of flags, varints for the redirect type, the revision,
// the times that the flags announce and the lengths of the id and workspace, and then the id,
// workspace and URL. Raise the version with any change: a release treats others' values as absent.
const version = 1

const (
	flagCapped = 1 << iota
	flagUsedUp
	flagDisabled
	flagBlocked
	flagDeleted
	flagStarts
	flagExpires
)

func encode(t *link.Target) []byte {
	flags := flagIf(t.Capped, flagCapped) | flagIf(t.UsedUp, flagUsedUp) | flagIf(t.Disabled, flagDisabled) |
		flagIf(t.Blocked, flagBlocked) | flagIf(t.Deleted, flagDeleted) |
		flagIf(!t.StartsAt.IsZero(), flagStarts) | flagIf(!t.ExpiresAt.IsZero(), flagExpires)

	const usualHead = 24
	b := append(make([]byte, 0, usualHead+len(t.ID)+len(t.Workspace)+len(t.URL)), version, flags)
	b = binary.AppendVarint(b, int64(t.Redirect))
	b = binary.AppendVarint(b, t.Revision)
	if flags&flagStarts != 0 {
		b = binary.AppendVarint(b, t.StartsAt.UnixMilli()) // MongoDB keeps nothing finer.
	}
	if flags&flagExpires != 0 {
		b = binary.AppendVarint(b, t.ExpiresAt.UnixMilli())
	}
	b = binary.AppendVarint(b, int64(len(t.ID)))
	b = binary.AppendVarint(b, int64(len(t.Workspace)))
	b = append(b, t.ID...)
	b = append(b, t.Workspace...)
	return append(b, t.URL...)
}

func flagIf(set bool, flag byte) byte {
	if set {
		return flag
	}
	return 0
}

// decode reverses encode. It reports false for a fence, and for anything else that it cannot read.
func decode(value string) (link.Target, bool) {
	if len(value) < 2 || value[0] != version {
		return link.Target{}, false
	}
	flags, r := value[1], reader{rest: value[2:]}
	t := link.Target{
		Capped:   flags&flagCapped != 0,
		UsedUp:   flags&flagUsedUp != 0,
		Disabled: flags&flagDisabled != 0,
		Blocked:  flags&flagBlocked != 0,
		Deleted:  flags&flagDeleted != 0,
	}
	t.Redirect = int(r.number())
	t.Revision = r.number()
	if flags&flagStarts != 0 {
		t.StartsAt = time.UnixMilli(r.number()).UTC()
	}
	if flags&flagExpires != 0 {
		t.ExpiresAt = time.UnixMilli(r.number()).UTC()
	}
	idLength, workspaceLength := r.number(), r.number()
	t.ID = link.ID(r.text(idLength))
	t.Workspace = access.WorkspaceID(r.text(workspaceLength))
	t.URL = r.rest
	return t, !r.broken
}

// reader takes fields off the front of a value, and remembers if one was not there.
type reader struct {
	rest   string
	broken bool
}

func (r *reader) number() int64 {
	n, size := binary.Varint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		r.broken = true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) text(length int64) string {
	if length < 0 || length > int64(len(r.rest)) {
		r.broken = true
		return ""
	}
	text := r.rest[:length]
	r.rest = r.rest[length:]
	return text
}
