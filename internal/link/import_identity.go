package link

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math"
)

// Identity tells whether two arrivals are one link, in whichever imports. They are if either their Written
// or their Meant is equal, and then their Shared must be equal too.
type Identity struct{ Written, Meant, Shared string }

// earlierLink is where an import may have stored an arrival. Without a nonce, any link there counts.
type earlierLink struct {
	key   ID
	nonce int64
}

// identify gives the entrant its seed and nonce, and the keys that an earlier import may have given it.
func (im *Importer) identify(e *entrant) {
	id := e.arrival.Identity
	if id != (Identity{}) {
		written := im.sign(e, id.Written)
		meant, shared := written, written
		if id.Meant != id.Written || id.Shared != id.Written {
			meant, shared = im.sign(e, id.Meant), im.sign(e, id.Shared)
			// Release c525d30 drew codes from the cells as written.
			e.earlier = append(e.earlier, earlierLink{im.firstKey(e, written), nonceOf(meant, written)})
		}
		e.seed, e.doc.Nonce = shared, nonceOf(meant, written)
		if len(e.codes) > 0 {
			e.earlier = append(e.earlier, earlierLink{im.firstKey(e, shared), e.doc.Nonce})
		}
	}
	if len(e.codes) > 0 {
		e.seed = im.sign(e, e.codes[0], e.doc.Settings.URL)
		e.doc.Nonce = nonceOf(e.seed, e.seed)
	}
	if host, code := im.store.home.codeIn(e.arrival.Imported); code != "" && host == e.host {
		e.earlier = append(e.earlier, earlierLink{key: Key(host, code)})
	}
}

func (im *Importer) sign(e *entrant, identity ...string) []byte {
	mac := hmac.New(sha256.New, im.secret)
	mac.Write(digest(append(identity, string(e.doc.Workspace), e.host)...))
	return mac.Sum(nil)
}

func (im *Importer) firstKey(e *entrant, seed []byte) ID {
	return Key(e.host, im.store.style.Derive(seed, 1))
}

// nonceOf takes its upper half from one signature, and its lower half from the other.
func nonceOf(meant, written []byte) int64 {
	upper, lower := binary.BigEndian.Uint64(meant)>>1, binary.BigEndian.Uint64(written)>>1
	return int64(upper&^math.MaxUint32|lower&math.MaxUint32) | 1
}

// importedAs reports whether the workspace has imported an arrival with that nonce as d, which may be deleted by now.
func (r *round) importedAs(d *document, nonce int64) bool {
	if d == nil || d.Workspace != r.caller.Workspace {
		return false
	}
	differs := d.Nonce ^ nonce
	return differs>>32 == 0 || differs&math.MaxUint32 == 0
}

// recognise moves the entrant to the key under which an earlier import has stored it, if there is one.
func (r *round) recognise(e *entrant) {
	hasCode := len(e.codes) > 0
	if e.recognised || r.importedAs(r.holders[e.key], e.doc.Nonce) && r.linkAt(e.key) != nil {
		return
	}
	var byCode *document
	if hasCode && e.draws == 0 {
		byCode = r.linkAt(e.key)
	}
	for _, earlier := range e.earlier {
		var found bool
		switch live := r.linkAt(earlier.key); {
		case earlier.nonce == 0:
			// With another code and another URL, the row is a copy that has been made into a new one.
			found = live != nil && (!hasCode || live.Settings.URL == e.doc.Settings.URL)
		case hasCode:
			// A link that was deleted for lacking its code must not keep the row out.
			found = live != nil && r.importedAs(live, earlier.nonce)
		default:
			found = r.importedAs(r.holders[earlier.key], earlier.nonce)
		}
		if found && cmp.Or(byCode, r.linkAt(earlier.key)) == r.linkAt(earlier.key) {
			e.key, e.recognised = earlier.key, true
			return
		}
	}
}
