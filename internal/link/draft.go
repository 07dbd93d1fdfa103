package link

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"hopline/internal/link/shortcode"
)

// draft is one input on its way to being a link.
type draft struct {
	// doc lacks its key until a code is chosen.
	doc document
	// host is empty for the default domain.
	host string
	// Without an alias, the code is prefix and a generated code of the style.
	alias, prefix string
	style         shortcode.Style
	reuse         bool

	// The outcome. A stored link outweighs a refusal: a retry gets its link
	// even if the input would no longer pass.
	stored  *document
	reused  bool
	refusal error
}

func (d *draft) open() bool { return d.stored == nil && d.refusal == nil }

// codeField names the input that chose the start of the code.
func (d *draft) codeField() string {
	if d.alias != "" {
		return "alias"
	}
	return "prefix"
}

// draftAll checks the inputs. The error is a failure, never a refusal.
func (c *creation) draftAll(ctx context.Context, inputs []Input) error {
	if slices.ContainsFunc(inputs, func(in Input) bool { return in.Password != nil }) {
		turn, done, err := c.passwords.KeepTurn(ctx)
		if err != nil {
			return err
		}
		defer done()
		ctx = turn
	}
	first := c.stamps.reserve(c.at, len(inputs))
	lists := c.listsDigest() // Taken before the checks, so that it is never newer than what they saw.
	r := resolver{Store: c.Store, workspace: c.caller.Workspace}
	for i, in := range inputs {
		edit, expiryErr := in.edit(c.at)
		refusal, err := r.seal(ctx, &edit)
		if err != nil {
			return err
		}
		domain, err := r.host(ctx, in.Domain)
		if err != nil {
			return err
		}
		created := first + stamp(i)
		d := &draft{
			doc:  document{Workspace: c.caller.Workspace, Revision: 1, CreatedAt: created, CreatedBy: actorOf(c.caller), ScreenedAt: created, ScreenedWith: lists},
			host: domain.host, style: cmp.Or(in.CodeStyle, c.style), reuse: in.ReuseExisting,
		}
		d.alias, err = c.apply(&d.doc, edit, c.at)
		d.doc.NotSecret = shortcode.LooksSecret(d.alias)
		if d.refusal = errors.Join(err, refusal, expiryErr, domain.refusal, d.chooseCode(in)); d.refusal == nil {
			d.complete(in, c.lifetime, c.at)
		}
		c.drafts = append(c.drafts, d)
	}
	c.secrets = r.secrets
	return nil
}

// edit returns the input as a change to an empty link.
func (in Input) edit(now time.Time) (Edit, error) {
	expiry, err := in.expiry(now)
	edit := Edit{
		URL: Set(in.URL), Alias: unlessNil(in.Alias), Title: Set(in.Title), Tags: Set(in.Tags),
		ExternalID: Set(in.ExternalID), Metadata: Set(in.Metadata), Redirect: Set(cmp.Or(in.Redirect, http.StatusFound)),
		StartsAt: unlessNil(in.StartsAt), ExpiresAt: expiry, MaxClicks: unlessNil(in.MaxClicks),
		FallbackURL: unlessNil(in.FallbackURL), FallbackWhenBroken: Set(in.FallbackWhenBroken),
		Password: unlessNil(in.Password), UTMTemplate: unlessNil(in.UTMTemplate), FetchTitle: Set(in.FetchTitle),
	}
	in.campaign().restore(&edit)
	return edit, err
}

// complete gives an accepted draft its fingerprint, and the installation's lifetime if that applies.
func (d *draft) complete(in Input, lifetime time.Duration, now time.Time) {
	to := &d.doc.Settings
	defaultExpiry := !in.ExpiresAt.Present && in.ExpiresInDays == nil && lifetime > 0
	asked := *to
	if in.ExpiresInDays != nil {
		asked.ExpiresAt = time.Time{} // The same number of days is the same input, whenever it comes.
	}
	d.doc.Fingerprint = digest(string(d.doc.Workspace), d.host, d.alias, d.prefix, string(d.style),
		fmt.Sprint(defaultExpiry, in.FetchTitle), spell(in.ExpiresInDays), string(asked.digest()))
	if defaultExpiry {
		start := now
		if to.StartsAt.After(now) {
			start = to.StartsAt
		}
		to.ExpiresAt, d.refusal = timeOf("expiresAt")(start.Add(lifetime))
	}
}

// expiry returns the input's expiry as a time, in whichever way it was given.
func (in Input) expiry(now time.Time) (Optional[time.Time], error) {
	const maxDays = 36500
	switch days := in.ExpiresInDays; {
	case days == nil:
		return in.ExpiresAt, nil
	case in.ExpiresAt.Present:
		return in.ExpiresAt, invalid("expiresInDays", "Give the expiry as a time or as a number of days, not both.")
	case *days < 1 || *days > maxDays:
		return in.ExpiresAt, invalid("expiresInDays", "The number of days must be from 1 to %d.", maxDays)
	default:
		return Set(now.AddDate(0, 0, *days)), nil
	}
}

func (d *draft) chooseCode(in Input) error {
	switch {
	case in.Alias != nil && in.CodeStyle != "":
		return invalid("codeStyle", "An alias is not generated, so it has no style. Give alias or codeStyle, not both.")
	case in.Alias != nil && in.Prefix != nil:
		return invalid("prefix", "A prefix goes before a generated code. Write it into the alias, or leave the alias out.")
	case !d.style.Valid():
		return invalid("codeStyle", "%q is not a code style. Use RANDOM, COMPACT, READABLE or SECRET.", d.style)
	case in.Prefix != nil:
		prefix, err := shortcode.Prefix(*in.Prefix, d.style)
		d.prefix = prefix + "/"
		return err
	default:
		return nil
	}
}

// digest is equal for equal settings, whatever the order of their tags.
func (to *settings) digest() []byte {
	numbers := fmt.Sprint(to.Redirect, to.StartsAt.UnixMilli(), to.ExpiresAt.UnixMilli(), to.MaxClicks, to.FallbackWhenBroken)
	return digest(append([]string{to.URL, to.FallbackURL, to.Title, to.ExternalID, to.Metadata, numbers, to.Campaign.Encode()}, slices.Sorted(slices.Values(to.Tags))...)...)
}

// digest hashes a list of strings to 16 bytes. Digests are stored, so what goes into one must
// stay the same for the same input in every release.
func digest(parts ...string) []byte {
	joined := make([]byte, 0, 512)
	for _, part := range parts {
		joined = append(append(strconv.AppendInt(joined, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(joined)
	return sum[:16]
}
