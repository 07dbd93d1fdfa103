package cache

import (
	"encoding/binary"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
)

// A link in Redis is a version byte; varints for the flags, the redirect type and the revision;
// the times, fallback, block and campaign that the flags announce; the id and workspace; and the URL. Each
// text but the last follows its length. Raise the version with any change: a release treats
// others' values as absent.
const version = 3

const (
	flagCapped = 1 << iota
	flagUsedUp
	flagDisabled
	flagBlocked
	flagDeleted
	flagStarts
	flagExpires
	flagCaution
	flagBroken
	flagFallback
	flagFallbackWhenBroken
	flagBlock
	flagBlockLapses
	flagCampaign
)

func flagsOf(t *link.Target) int64 {
	return flagIf(t.Capped, flagCapped) | flagIf(t.UsedUp, flagUsedUp) | flagIf(t.Disabled, flagDisabled) |
		flagIf(t.Blocked, flagBlocked) | flagIf(t.Deleted, flagDeleted) |
		flagIf(!t.StartsAt.IsZero(), flagStarts) | flagIf(!t.ExpiresAt.IsZero(), flagExpires) |
		flagIf(t.Caution, flagCaution) | flagIf(t.Broken, flagBroken) |
		flagIf(t.FallbackURL != "", flagFallback) | flagIf(t.FallbackWhenBroken, flagFallbackWhenBroken) |
		flagIf(t.Block != nil, flagBlock) | flagIf(t.Block != nil && !t.Block.Until.IsZero(), flagBlockLapses) |
		flagIf(t.Extras != nil, flagCampaign)
}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func encode(t *link.Target) []byte {
	const usualHead = 24
	flags := flagsOf(t)
	b := append(make([]byte, 0, usualHead+len(t.ID)+len(t.Workspace)+len(t.URL)+len(t.FallbackURL)), version)
	b = binary.AppendVarint(b, flags)
	b = binary.AppendVarint(b, int64(t.Redirect))
	b = binary.AppendVarint(b, t.Revision)
	if flags&flagStarts != 0 {
		b = binary.AppendVarint(b, t.StartsAt.UnixMilli()) // MongoDB keeps nothing finer.
	}
	if flags&flagExpires != 0 {
		b = binary.AppendVarint(b, t.ExpiresAt.UnixMilli())
	}
	if flags&flagFallback != 0 {
		b = appendTexts(b, t.FallbackURL)
	}
	if flags&flagBlock != 0 {
		b = appendTexts(b, string(t.Block.Source), t.Block.Key, t.Block.Reason)
	}
	if flags&flagBlockLapses != 0 {
		b = binary.AppendVarint(b, t.Block.Until.UnixMilli())
	}
	if flags&flagCampaign != 0 {
		b = appendTexts(b, t.Extras.Encode())
	}
	return append(appendTexts(b, string(t.ID), string(t.Workspace)), t.URL...)
}

func appendTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(binary.AppendVarint(b, int64(len(text))), text...)
	}
	return b
}

// decode reverses encode. It reports false for a stale marker, and for anything else that it cannot read.
func decode(value string) (link.Target, bool) {
	if value == "" || value[0] != version {
		return link.Target{}, false
	}
	r := reader{rest: value[1:]}
	flags := r.number()
	t := link.Target{
		Capped:             flags&flagCapped != 0,
		UsedUp:             flags&flagUsedUp != 0,
		Disabled:           flags&flagDisabled != 0,
		Blocked:            flags&flagBlocked != 0,
		Deleted:            flags&flagDeleted != 0,
		Caution:            flags&flagCaution != 0,
		Broken:             flags&flagBroken != 0,
		FallbackWhenBroken: flags&flagFallbackWhenBroken != 0,
	}
	t.Redirect = int(r.number())
	t.Revision = r.number()
	if flags&flagStarts != 0 {
		t.StartsAt = r.time()
	}
	if flags&flagExpires != 0 {
		t.ExpiresAt = r.time()
	}
	if flags&flagFallback != 0 {
		t.FallbackURL = r.text()
	}
	if flags&flagBlock != 0 {
		t.Block = &link.Block{Source: link.Source(r.text()), Key: r.text(), Reason: r.text()}
		if flags&flagBlockLapses != 0 {
			t.Block.Until = r.time()
		}
	}
	if flags&flagCampaign != 0 {
		if bson.Unmarshal([]byte(r.text()), &t.Extras) != nil {
			return link.Target{}, false
		}
	}
	t.ID = link.ID(r.text())
	t.Workspace = auth.WorkspaceID(r.text())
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

func (r *reader) time() time.Time { return time.UnixMilli(r.number()).UTC() }

func (r *reader) text() string {
	length := r.number()
	if length < 0 || length > int64(len(r.rest)) {
		r.broken = true
		return ""
	}
	text := r.rest[:length]
	r.rest = r.rest[length:]
	return text
}
