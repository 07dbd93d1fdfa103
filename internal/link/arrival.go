package link

import (
	"cmp"
	"context"
	"encoding/json"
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

	URL, Title, ExternalID, FallbackURL string
	Tags                                []string
	Metadata                            json.RawMessage
	Redirect                            int
	CreatedAt, StartsAt, ExpiresAt      time.Time
	// Spent counts the clicks that caps have admitted.
	MaxClicks, Spent             int
	Disabled, FallbackWhenBroken bool
	Campaign                     Campaign
	Clicks                       int64
	// ForwardQuery is for an arrival that is not Whole.
	ForwardQuery *bool

	// Enabled means that the arrival calls itself active, unless it is Disabled. ByHand means that
	// a person wrote so and no export did, which is asking for it by name.
	Enabled, ByHand bool
	// Locked means that Disabled only stands for a password that could not come along.
	// An update leaves it out for a link that has one.
	Locked bool
	// Whole means that a zero field is known to be empty, so an update clears it.
	Whole bool
	// Returning means that Clicks may include those counted here, so an update ignores it.
	Returning bool
}

// edit returns the fields that are given, as a change to a link.
func (a *Arrival) edit() Edit {
	edit := Edit{
		URL: Set(a.URL), Title: given(a.Title, a.Whole), ExternalID: given(a.ExternalID, a.Whole),
		FallbackURL: given(a.FallbackURL, a.Whole), Redirect: given(a.Redirect, false), MaxClicks: given(a.MaxClicks, a.Whole),
		StartsAt: given(a.StartsAt, a.Whole), ExpiresAt: given(a.ExpiresAt, a.Whole),
		Disabled: given(a.Disabled, false), ForwardQuery: Optional[bool]{Present: a.ForwardQuery != nil, Value: a.ForwardQuery},
		passwordHash: given(a.Campaign.PasswordHash, a.Whole), mayHaveExpired: true,
	}
	if a.Whole || len(a.Tags) > 0 {
		edit.Tags = Set(a.Tags)
	}
	if a.Whole || len(a.Metadata) > 0 {
		edit.Metadata = Set(a.Metadata)
	}
	if a.Whole || a.Enabled {
		edit.Disabled = Set(a.Disabled)
	}
	if a.Whole {
		edit.FallbackWhenBroken = Set(a.FallbackWhenBroken)
		a.Campaign.restore(&edit)
	}
	return edit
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
	r := resolver{Store: im.store, workspace: im.caller.Workspace}
	batch := Batch{make([]*entrant, len(arrivals))}
	for i := range arrivals {
		a := &arrivals[i]
		var importedHost, importedCode string
		if a.Imported != "" {
			importedHost, importedCode = im.store.home.codeIn(a.Imported)
		}
		a.Domain = cmp.Or(importedHost, a.Domain)
		domain, err := r.host(ctx, new(cmp.Or(im.opts.Domain, a.Domain)))
		if err != nil {
			return Batch{}, err
		}
		e := &entrant{arrival: a, doc: document{
			Workspace: im.caller.Workspace, Revision: 1, CreatedBy: actorOf(im.caller), ScreenedAt: first + stamp(i), ScreenedWith: lists,
			ImportedClicks: a.Clicks, ImportedBy: im.opts.Run + int64(a.Row),
		}}
		switch {
		case domain.refusal == nil:
			e.host = domain.host
		case im.opts.Domain != "":
			return Batch{}, domain.refusal
		case a.Whole:
			e.Err = domain.refusal // The link moves to the default domain, which its owner should know.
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
	e.Err = errors.Join(e.Err, s.mend(a, now))
	_, err := s.apply(d, a.edit(), now)
	if err := errors.Join(err, e.checkCodes(), s.checkHash(a.Campaign.PasswordHash)); err != nil {
		return err
	}
	d.Spent, d.CreatedAt = max(a.Spent, 0), e.createdAt(now)
	im.identify(e)

	if len(e.codes) > 0 {
		e.key = Key(e.host, e.codes[0])
		return nil
	}
	im.draw(e)
	// A link that has a code is in use somewhere, and must not gain an end by moving.
	if to := &d.Settings; to.ExpiresAt.IsZero() && s.lifetime > 0 {
		to.ExpiresAt, err = timeOf("expiresAt")(slices.MaxFunc([]time.Time{now, to.StartsAt}, time.Time.Compare).Add(s.lifetime))
	}
	return err
}

// draw moves the entrant on to its next generated code.
func (im *Importer) draw(e *entrant) {
	e.draws++
	e.key = im.drawnKey(e, e.seed, e.draws)
}

// checkCodes refuses only the first code, which is the one in use. A further one is left out with a remark.
func (e *entrant) checkCodes() error {
	if len(e.arrival.Codes) > maxCodes {
		return tooMuch("alias", "A link can have %d codes. Remove some.", maxCodes)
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

func (s *Store) checkHash(hash string) error {
	if hash != "" && !s.passwords.Accepts(hash) {
		return invalid("passwordHash", "This is not a password hash that Hopline makes. Remove it, and set the password after the import.")
	}
	return nil
}
