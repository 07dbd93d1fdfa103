package imports

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math"

	"hopline/internal/link"
	"hopline/internal/link/store"
)

// Identity stands for a row by all of its cells, in whatever order its columns come. Those that are not
// imported count too: a mailing has one URL for everybody, and wants a link for each recipient.
// Two rows are one if either their Written or their Meant is equal.
type Identity struct {
	// Written has the cells as they are, so that the date order and time zone of an import do not change it.
	Written string
	// Meant has dates, numbers, flags and spaces in one spelling, since a workbook and a CSV file saved from it differ in those.
	Meant string
	// Shared is equal for any two rows that are one. It is Meant without the order of a date's parts.
	// Generated codes follow from it.
	Shared string
}

// earlierLink is where an import may have stored a row, and the nonce that it would have.
type earlierLink struct {
	key   link.ID
	nonce int64
}

// identify gives the row its seed and nonce, and the keys that an earlier import may have given it.
func (im *Importer) identify(p *pendingRow) {
	id := p.row.Identity
	if id != (Identity{}) {
		written := im.sign(p, id.Written)
		meant, shared := written, written
		if id.Meant != id.Written || id.Shared != id.Written {
			meant, shared = im.sign(p, id.Meant), im.sign(p, id.Shared)
			// Release c525d30 generated codes from the cells as written.
			p.earlier = append(p.earlier, earlierLink{im.generatedKey(p, written, 1), nonceOf(meant, written)})
		}
		p.seed, p.doc.Nonce = shared, nonceOf(meant, written)
		if len(p.codes) > 0 {
			p.earlier = append(p.earlier, earlierLink{im.generatedKey(p, shared, 1), p.doc.Nonce})
		}
	}
	if len(p.codes) > 0 {
		p.seed = im.sign(p, p.codes[0], p.doc.Settings.URL)
		p.doc.Nonce = nonceOf(p.seed, p.seed)
	}
}

func (im *Importer) sign(p *pendingRow, identity ...string) []byte {
	mac := hmac.New(sha256.New, im.secret)
	mac.Write(link.Digest(append(identity, string(p.doc.Workspace), p.host)...))
	return mac.Sum(nil)
}

// generatedKey returns the key of a seed's nth generated code.
func (im *Importer) generatedKey(p *pendingRow, seed []byte, nth int) link.ID {
	return link.Key(p.host, im.store.CodeStyle.Derive(seed, nth))
}

// nonceOf takes its upper half from one signature, and its lower half from the other.
func nonceOf(meant, written []byte) int64 {
	upper, lower := binary.BigEndian.Uint64(meant)>>1, binary.BigEndian.Uint64(written)>>1
	return int64(upper&^math.MaxUint32|lower&math.MaxUint32) | 1
}

// importedAs reports whether the workspace has imported a row with that nonce as d, which may be deleted by now.
func (r *attempt) importedAs(d *store.Document, nonce int64) bool {
	if d == nil || d.Workspace != r.caller.Workspace {
		return false
	}
	differs := d.Nonce ^ nonce
	// Within one file, another spelling is another row: 1.500 and 1500 may be two articles.
	row := d.ImportedBy - r.opts.Run
	return differs&math.MaxUint32 == 0 || differs>>32 == 0 && (row < 0 || row > math.MaxInt32)
}

// recognise moves the row to the key under which an earlier import has stored it, if there is one.
func (r *attempt) recognise(p *pendingRow) {
	if p.recognised || r.importedAs(r.existing[p.key], p.doc.Nonce) && r.linkAt(p.key) != nil {
		return
	}
	if r.isResultOf(p) {
		p.key, p.recognised = p.imported, true
		return
	}
	for _, earlier := range p.earlier {
		found := r.importedAs(r.existing[earlier.key], earlier.nonce)
		if len(p.codes) > 0 {
			// A link that was deleted for lacking its code must not keep the row out, and one that has the code comes first.
			live := r.linkAt(earlier.key)
			found = found && live != nil && cmp.Or(r.linkAt(p.key), live) == live
		}
		if found {
			p.key, p.recognised = earlier.key, true
			return
		}
	}
}

// isResultOf reports whether the row is the link that its row of a result names. It is not once its destination has
// been changed, or the code that the link was made with: that row may be a copy, from which a new link is wanted.
func (r *attempt) isResultOf(p *pendingRow) bool {
	d := r.linkAt(p.imported)
	if d == nil && len(p.codes) == 0 {
		d = r.existing[p.imported] // In the trash, it keeps the row out.
	}
	if d == nil || d.Workspace != r.caller.Workspace || d.Settings.URL != p.doc.Settings.URL {
		return false
	}
	withOwnCode := r.sign(p, d.ID.Code(), d.Settings.URL)
	return len(p.codes) == 0 || d.Nonce != nonceOf(withOwnCode, withOwnCode)
}
