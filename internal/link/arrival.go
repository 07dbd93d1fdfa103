package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/link/shortcode"
	"hopline/internal/platform/mongodb"
)

// Arrival is a link that comes from elsewhere. A field that is not given has its zero value.
type Arrival struct {
	// Row tells the arrival from all others of its import, and is the same on every try.
	Row int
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
	Edit
	CreatedAt time.Time
	// Spent counts the clicks that caps have admitted, and Clicks all of them.
	Spent  int
	Clicks int64

	// Locked means that the link had a password that could not come along. It is disabled, unless it has one here.
	Locked bool
	// Whole means that the arrival is from Hopline's own export of whole links.
	Whole bool
	// Returning means that Clicks may include those counted here, so an update ignores it.
	Returning bool
}

// entrant is one arrival on its way to being a link.
type entrant struct {
	Landing
	arrival *Arrival
	doc     document
	host    string
	// codes are the arrival's, in their stored form.
	codes []string
	// seed is the same whenever the workspace imports this link. Its nonce and generated codes follow from it.
	seed []byte
	// draws counts the codes that were generated. While it is zero, key is of the arrival's first code.
	draws int
	key   ID
	// earlier has the other keys under which an import may have stored the arrival.
	earlier []earlierLink
	// imported is the key of the arrival's Imported, if that is on its host.
	imported ID
	// recognised means that key is one of those.
	recognised bool
	// kept names the restrictions of an existing link that the arrival would have lifted.
	kept []string
	// untaken names the fields that an update would have changed, if the import makes none.
	untaken []string
}

// Batch holds arrivals that have been checked.
type Batch struct{ entrants []*entrant }

// Check holds up to [MaxBulk] arrivals to the rules of a create, but that they may have expired.
// It stores nothing, and can run beside [Importer.Land], though not beside itself.
func (im *Importer) Check(ctx context.Context, arrivals []Arrival) (Batch, error) {
	now, lists := im.store.now(), im.store.listsDigest()
	first := im.store.stamps.reserve(now, len(arrivals))
	hostOf := im.store.Hosts(im.caller.Workspace)
	batch := Batch{make([]*entrant, len(arrivals))}
	for i := range arrivals {
		a := &arrivals[i]
		var importedHost, importedCode string
		if a.Imported != "" {
			importedHost, importedCode = im.store.home.codeIn(a.Imported)
		}
		a.Domain = cmp.Or(importedHost, a.Domain)
		host, hostErr := hostOf(ctx, cmp.Or(im.opts.Domain, a.Domain))
		if failed(hostErr) {
			return Batch{}, hostErr
		}
		e := &entrant{arrival: a, doc: document{
			Workspace: im.caller.Workspace, Revision: 1, CreatedBy: actorOf(im.caller), ScreenedAt: first + stamp(i), ScreenedWith: lists,
			ImportedClicks: a.Clicks, ImportedBy: im.opts.Run + int64(a.Row),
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
			e.imported = Key(e.host, importedCode)
		}
		if err := im.fill(e, now); err != nil {
			e.Outcome, e.Err = Refused, err
		}
		batch.entrants[i] = e
	}
	return batch, nil
}

// fill makes the entrant's document, and chooses the first key to try.
func (im *Importer) fill(e *entrant, now time.Time) error {
	a, d, s := e.arrival, &e.doc, im.store
	a.Copied = true
	a.Give("url", a.URL)
	_, _, err := s.apply(d, a.Edit, now)
	if remarks := mend(&a.Edit, err); remarks != nil {
		e.Err, d.Settings = errors.Join(e.Err, remarks), Settings{}
		_, _, err = s.apply(d, a.Edit, now)
	}
	e.Err = errors.Join(e.Err, mendDate(a, now))
	if err := errors.Join(err, e.checkCodes(), im.checkHash(a.PasswordHash)); err != nil {
		return err
	}
	d.Settings.Disabled = d.Settings.Disabled || a.Locked
	d.Spent, d.CreatedAt = max(a.Spent, 0), e.createdAt(now)
	im.identify(e)

	if len(e.codes) > 0 {
		e.key = Key(e.host, e.codes[0])
		return nil
	}
	im.draw(e)
	// A link that has a code is in use somewhere, and must not gain an end by moving.
	if d.Settings.ExpiresAt.IsZero() && s.lifetime > 0 {
		return d.Settings.ExpireAfter(s.lifetime, now)
	}
	return nil
}

// draw moves the entrant on to its next generated code.
func (im *Importer) draw(e *entrant) {
	e.draws++
	e.key = im.drawnKey(e, e.seed, e.draws)
}

// checkCodes refuses only the first code, which is the one in use. A further one is left out with a remark.
func (e *entrant) checkCodes() error {
	if len(e.arrival.Codes) > MaxCodes {
		return tooMuch("alias", "A link can have %d codes. Remove some.", MaxCodes)
	}
	for i, given := range e.arrival.Codes {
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
func (e *entrant) furtherKeys() []ID {
	var keys []ID
	for i, code := range e.codes {
		if i > 0 || e.recognised {
			keys = append(keys, Key(e.host, code))
		}
	}
	return keys
}

func (e *entrant) createdAt(now time.Time) stamp {
	at := e.arrival.CreatedAt
	if at.IsZero() || at.After(now) {
		return e.doc.ScreenedAt
	}
	// A file may give a million links one date, and a page of a listing would read the whole tie.
	return stampAt(mongodb.Storable(at)) + stamp(e.arrival.Row%int(time.Millisecond))
}

func (im *Importer) checkHash(hash string) error {
	if hash != "" && !im.store.passwords.Accepts(hash) {
		return invalid("passwordHash", "This is not a password hash that Hopline makes. Remove it, and set the password after the import.")
	}
	return nil
}
