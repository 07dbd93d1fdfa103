package link

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// ID is the key of a code: the host (empty for the default domain), a space, and the code.
// A link is known for ever by the key of its first code.
type ID string

// Key returns the key of a code on a host, which is empty for the default domain.
func Key(host, code string) ID { return ID(host + " " + code) }

// Code returns the code in the key.
func (id ID) Code() string {
	_, code, _ := strings.Cut(string(id), " ")
	return code
}

// Host returns the host in the key, which is empty for the default domain.
func (id ID) Host() string {
	host, _, _ := strings.Cut(string(id), " ")
	return host
}

// Public returns the opaque form that the API shows.
func (id ID) Public() string { return base64.RawURLEncoding.EncodeToString([]byte(id)) }

// ParseID reverses [ID.Public]. Anything else gives the empty ID, which no link has,
// so that a malformed id is "not found" like any other.
func ParseID(public string) ID {
	raw, err := base64.RawURLEncoding.DecodeString(public)
	if id := ID(raw); err == nil && utf8.Valid(raw) && id.Code() != "" && id.Public() == public {
		return id
	}
	return ""
}

// Sibling returns the key of another code on the same host.
func (id ID) Sibling(code string) ID { return Key(id.Host(), code) }
