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
	// Number tells the arrival from all others of its import, and is the same on every try.
	Number int
	// Identity stands for the arrival apart from its codes. One that has a code needs none,
	// unless an earlier import may have overlooked the code.
	Identity Identity
	// Imported is the short URL that an earlier import says it gave the arrival.
	Imported string
	// Codes has the code to show first.
	Codes []string
	// Domain is the host that the link had. It is kept if the workspace has verified it.
	Domain string

	// Edit gives the link's settings. It is applied as an [Edit.Copied] one.
	link.Edit
	CreatedAt time.Time
	// Spent counts the clicks that caps have admitted, and Clicks all of them.
	Spent  int
	Clicks int64

	// Locked means that the link had a password that could not come along. It is disabled, unless it has one here.
	Locked bool
	// Whole means that the arrival is from Hopline's own export of whole links.
	Whole bool
	// FromHopline means that Clicks may include those counted here, so an update ignores it.
	FromHopline bool
}

// pendingRow is one arrival on its way to being a link.
type pendingRow struct {
	RowResult
	row  *Row
	doc  store.Document
	host string
	// codes are the arrival's, in their stored form.
	codes []string
	// seed is the same whenever the workspace imports this link. Its nonce and generated codes follow from it.
	seed []byte
	// generated counts the codes that were generated. While it is zero, key is of the arrival's first code.
	generated int
	key       link.ID
	// earlier has the other keys under which an import may have stored the arrival.
	earlier []earlierLink
	// imported is the key of the arrival's Imported, if that is on its host.
	imported link.ID
	// recognised means that key is one of those.
	recognised bool
	// kept names the restrictions of an existing link that the arrival would have lifted.
	kept []string
	// differing names the fields that an update would have changed, if the import makes none.
	differing []string
}

// Batch holds arrivals that have been checked.
type Batch struct{ rows []*pendingRow }

// Check holds up to [MaxBulk] arrivals to the rules of a create, but that they may have expired.
// It stores nothing, and can run beside [Importer.Land], though not beside itself.
func (im *Importer) Check(ctx context.Context, arrivals []Row) (Batch, error) {
	now, lists := im.store.Now(), im.store.ListsDigest()
	first := im.store.Stamps.Reserve(now, len(arrivals))
	hostOf := im.store.Hosts(im.caller.Workspace)
	batch := Batch{make([]*pendingRow, len(arrivals))}
	for i := range arrivals {
		a := &arrivals[i]
		var importedHost, importedCode string
		if a.Imported != "" {
			importedHost, importedCode = im.store.Home.ParseShortURL(a.Imported)
		}
		a.Domain = cmp.Or(importedHost, a.Domain)
		host, hostErr := hostOf(ctx, cmp.Or(im.opts.Domain, a.Domain))
		if link.IsFailure(hostErr) {
			return Batch{}, hostErr
		}
		e := &pendingRow{row: a, doc: store.Document{
			Workspace: im.caller.Workspace, Revision: 1, CreatedBy: link.ActorOf(im.caller), ScreenedAt: first + link.Stamp(i), ScreenedWith: lists,
			ImportedClicks: a.Clicks, ImportedBy: im.opts.Run + int64(a.Number),
		}}
		switch {
		case hostErr == nil:
			e.host = host
		case im.opts.Domain != "":
			return Batch{}, hostErr
		case a.Whole:
			e.Err = hostErr // The link moves to the default domain, which its owner should know.
		default:
			e.LostDomain = a.Domain
		}
		if importedCode != "" && importedHost == e.host {
			e.imported = link.Key(e.host, importedCode)
		}
		if err := im.fill(e, now); err != nil {
			e.Outcome, e.Err = Refused, err
		}
		batch.rows[i] = e
	}
	return batch, nil
}

// fill makes the entrant's document, and chooses the first key to try.
func (im *Importer) fill(e *pendingRow, now time.Time) error {
	a, d, s := e.row, &e.doc, im.store
	a.Copied = true
	a.Give("url", a.URL)
	_, _, err := s.Apply(d, a.Edit, now)
	if remarks := repair(&a.Edit, err); remarks != nil {
		e.Err, d.Settings = errors.Join(e.Err, remarks), link.Settings{}
		_, _, err = s.Apply(d, a.Edit, now)
	}
	e.Err = errors.Join(e.Err, repairDate(a, now))
	if err := errors.Join(err, e.checkCodes(), im.checkHash(a.PasswordHash)); err != nil {
		return err
	}
	d.Settings.Disabled = d.Settings.Disabled || a.Locked
	d.Spent, d.CreatedAt = max(a.Spent, 0), e.createdAt(now)
	im.identify(e)

	if len(e.codes) > 0 {
		e.key = link.Key(e.host, e.codes[0])
		return nil
	}
	im.nextCode(e)
	// A link that has a code is in use somewhere, and must not gain an end by moving.
	if d.Settings.ExpiresAt.IsZero() && s.Lifetime > 0 {
		return d.Settings.ExpireAfter(s.Lifetime, now)
	}
	return nil
}

// nextCode moves the entrant on to its next generated code.
func (im *Importer) nextCode(e *pendingRow) {
	e.generated++
	e.key = im.generatedKey(e, e.seed, e.generated)
}

// checkCodes refuses only the first code, which is the one in use. A further one is left out with a remark.
func (e *pendingRow) checkCodes() error {
	if len(e.row.Codes) > link.MaxCodes {
		return link.OverLimit("alias", "A link can have %d codes. Remove some.", link.MaxCodes)
	}
	for i, given := range e.row.Codes {
		switch code, err := shortcode.Alias(given); {
		case err != nil && i == 0:
			return err
		case err != nil:
			e.Err = errors.Join(e.Err, leftOut(fmt.Sprintf("The code %.70q", given), err))
		case !slices.Contains(e.codes, code):
			e.codes = append(e.codes, code)
		}
	}
	return nil
}

// furtherKeys returns the keys of the codes that the link is to have beside the one that it is stored under.
func (e *pendingRow) furtherKeys() []link.ID {
	var keys []link.ID
	for i, code := range e.codes {
		if i > 0 || e.recognised {
			keys = append(keys, link.Key(e.host, code))
		}
	}
	return keys
}

func (e *pendingRow) createdAt(now time.Time) link.Stamp {
	at := e.row.CreatedAt
	if at.IsZero() || at.After(now) {
		return e.doc.ScreenedAt
	}
	// A file may give a million links one date, and a page of a listing would read the whole tie.
	return link.StampAt(mongodb.Storable(at)) + link.Stamp(e.row.Number%int(time.Millisecond))
}

func (im *Importer) checkHash(hash string) error {
	if hash != "" && !im.store.Passwords.Accepts(hash) {
		return link.Invalid("passwordHash", "This is not a password hash that Hopline makes. Remove it, and set the password after the import.")
	}
	return nil
}
