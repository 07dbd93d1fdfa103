package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Row is a link that comes from elsewhere. A field that is not given has its zero value.
type Row struct {
	// Number tells the row from all others of its import, and is the same on every try.
	Number int
	// Identity identifies the row apart from its codes. One that has a code needs none,
	// unless an earlier import may have overlooked the code.
	Identity Identity
	// Imported is the short URL that an earlier import says it gave the row.
	Imported string
	// Codes has the code to show first.
	Codes []string
	// AnyCase is as in [link.Link]. Any other code is judged by its shape.
	AnyCase map[string]bool
	// Domain is the host that the link had. It is kept if the workspace has verified it.
	Domain string

	// Edit gives the link's settings. It is applied as an [link.Edit.Copied] one.
	link.Edit
	CreatedAt time.Time
	// Spent counts the clicks that caps have admitted, and Clicks all of them.
	Spent  int
	Clicks int64

	// Locked means that the link had a password that could not be imported. It is disabled, unless it has one here.
	Locked bool
	// Whole means that the row is from Hopline's own export of whole links.
	Whole bool
	// FromHopline means that Clicks may include those counted here, so an update ignores it.
	FromHopline bool
}

// pendingRow holds one row, from its validation to its outcome.
type pendingRow struct {
	RowResult
	row  *Row
	doc  store.Document
	host string
	// codes are the row's, in their stored form.
	codes []string
	// seed is the same whenever the workspace imports this link. Its nonce and generated codes follow from it.
	seed []byte
	// generated counts the codes that were generated. While it is zero, key is of the row's first code.
	generated int
	key       link.ID
	// earlier has the other keys under which an import may have stored the row.
	earlier []earlierLink
	// imported is the key of the row's Imported, if that is on its host.
	imported link.ID
	// recognised means that key is one of those.
	recognised bool
	// stored is the link that the row has become, until its spellings are added.
	stored *store.Document
	// kept names the restrictions of an existing link that the row would have lifted.
	kept []string
	// differing names the fields that an update would have changed, if the import makes none.
	differing []string
}

// Batch holds rows that have been checked.
type Batch struct{ rows []*pendingRow }

// Check validates up to [link.MaxBulk] rows like the inputs of a create, except that they may have expired.
// It stores nothing, and can run beside [Importer.Write], though not beside itself.
func (im *Importer) Check(ctx context.Context, rows []Row) (Batch, error) {
	now, lists := im.store.Now(), im.store.ListsDigest()
	first := im.store.Stamps.Reserve(now, len(rows))
	hostOf := im.store.Hosts(im.caller.Workspace)
	batch := Batch{make([]*pendingRow, len(rows))}
	for i := range rows {
		row := &rows[i]
		var importedHost, importedCode string
		if row.Imported != "" {
			importedHost, importedCode = im.store.Home.ParseShortURL(row.Imported)
		}
		row.Domain = cmp.Or(importedHost, row.Domain)
		host, hostErr := hostOf(ctx, cmp.Or(im.opts.Domain, row.Domain))
		if link.IsFailure(hostErr) {
			return Batch{}, hostErr
		}
		p := &pendingRow{row: row, doc: store.Document{
			Workspace: im.caller.Workspace, Revision: 1, CreatedBy: link.ActorOf(im.caller), ScreenedAt: first + link.Stamp(i), ScreenedWith: lists,
			ImportedClicks: row.Clicks, ImportedBy: im.opts.Run + int64(row.Number),
		}}
		switch {
		case hostErr == nil:
			p.host = host
		case im.opts.Domain != "":
			return Batch{}, hostErr
		case row.Whole:
			p.Err = hostErr // The link moves to the default domain, which its owner should know.
		default:
			p.LostDomain = row.Domain
		}
		if importedCode != "" && importedHost == p.host {
			p.imported = link.Key(p.host, importedCode)
		}
		if err := im.fill(p, now); err != nil {
			p.Outcome, p.Err = Refused, err
		}
		batch.rows[i] = p
	}
	return batch, nil
}

// fill makes the row's document, and chooses the first key to try.
func (im *Importer) fill(p *pendingRow, now time.Time) error {
	row, d, s := p.row, &p.doc, im.store
	row.Copied = true
	row.Give("url", row.URL)
	_, _, err := s.Apply(d, row.Edit, now)
	if remarks := repair(&row.Edit, err); remarks != nil {
		p.Err, d.Settings = errors.Join(p.Err, remarks), link.Settings{}
		_, _, err = s.Apply(d, row.Edit, now)
	}
	p.Err = errors.Join(p.Err, repairDate(row, now))
	if err := errors.Join(err, p.checkCodes(), im.checkHash(row.PasswordHash)); err != nil {
		return err
	}
	d.Settings.Disabled = d.Settings.Disabled || row.Locked
	d.Spent, d.CreatedAt = max(row.Spent, 0), p.createdAt(now)
	im.identify(p)

	if len(p.codes) > 0 {
		p.key = link.Key(p.host, p.codes[0])
		return nil
	}
	im.nextCode(p)
	// A link that has a code is in use somewhere, so the import must not give it an expiry.
	if d.Settings.ExpiresAt.IsZero() && s.Lifetime > 0 {
		return d.Settings.ExpireAfter(s.Lifetime, now)
	}
	return nil
}

// nextCode moves the row on to its next generated code.
func (im *Importer) nextCode(p *pendingRow) {
	p.generated++
	p.key = im.generatedKey(p, p.seed, p.generated)
}

// checkCodes refuses only the first code, which is the one in use. A further one is left out with a remark.
func (p *pendingRow) checkCodes() error {
	if len(p.row.Codes) > link.MaxCodes {
		return link.OverLimit("alias", "A link can have %d codes. Remove some.", link.MaxCodes)
	}
	for i, given := range p.row.Codes {
		switch code, err := shortcode.Alias(given); {
		case err != nil && i == 0:
			return err
		case err != nil:
			p.Err = errors.Join(p.Err, leftOut(fmt.Sprintf("The code %.70q", given), err))
		case !slices.Contains(p.codes, code):
			p.codes = append(p.codes, code)
		}
	}
	return nil
}

// furtherKeys returns the keys of the codes that the link is to have beside the one that it is stored under.
func (p *pendingRow) furtherKeys() []link.ID {
	var keys []link.ID
	for i, code := range p.codes {
		if i > 0 || p.recognised {
			keys = append(keys, link.Key(p.host, code))
		}
	}
	return keys
}

// giveCase tells d what the row says of the letter case of a code that d has just got.
func (p *pendingRow) giveCase(d *store.Document, key link.ID) {
	if anyCase, said := p.row.AnyCase[key.Code()]; said {
		d.SetAnyCase(key.Code(), anyCase)
	}
}

func (p *pendingRow) createdAt(now time.Time) link.Stamp {
	at := p.row.CreatedAt
	if at.IsZero() || at.After(now) {
		return p.doc.ScreenedAt
	}
	// A file may give a million links one date, and a page of a listing would read the whole tie.
	return link.StampAt(mongodb.Storable(at)) + link.Stamp(p.row.Number%int(time.Millisecond))
}

func (im *Importer) checkHash(hash string) error {
	if hash != "" && !im.store.Passwords.Accepts(hash) {
		return link.Invalid("passwordHash", "This is not a password hash that Hopline makes. Remove it, and set the password after the import.")
	}
	return nil
}
