package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
)

// draft holds one input of a create, from its validation to its outcome.
type draft struct {
	// doc lacks its key until a code is chosen.
	doc store.Document
	// host is empty for the default domain.
	host string
	// Without an alias, the code is prefix and a generated code of the style.
	alias, prefix string
	style         shortcode.Style
	reuse         bool

	// The outcome. A stored link takes precedence over a refusal: a retry gets its link
	// even if the input would no longer pass.
	stored  *store.Document
	reused  bool
	refusal error
}

func (d *draft) open() bool { return d.stored == nil && d.refusal == nil }

func (d *draft) anyCase() bool { return d.alias != "" || d.style == shortcode.Readable }

// draftAll checks the inputs. The error is a failure, never a refusal.
func (c *creation) draftAll(ctx context.Context, inputs []link.Input) error {
	if slices.ContainsFunc(inputs, func(in link.Input) bool { return in.Password != nil }) {
		turn, done, err := c.store.Passwords.HoldTurn(ctx)
		if err != nil {
			return err
		}
		defer done()
		ctx = turn
	}
	first := c.store.Stamps.Reserve(c.at, len(inputs))
	lists := c.store.ListsDigest() // Taken before the checks, so that it is never newer than what they saw.
	r, hostOf := resolver{Service: c.Service, workspace: c.caller.Workspace}, c.store.Hosts(c.caller.Workspace)
	for i, in := range inputs {
		edit, expiryErr := in.AsEdit(c.at)
		refusal, err := r.resolve(ctx, &edit)
		if err != nil {
			return err
		}
		host, hostErr := hostOf(ctx, *cmp.Or(in.Domain, new("")))
		if link.IsFailure(hostErr) {
			return hostErr
		}
		created := first + link.Stamp(i)
		d := &draft{
			doc:  store.Document{Workspace: c.caller.Workspace, Revision: 1, CreatedAt: created, CreatedBy: link.ActorOf(c.caller), ScreenedAt: created, ScreenedWith: lists},
			host: host, style: cmp.Or(in.CodeStyle, c.store.CodeStyle), reuse: in.ReuseExisting,
		}
		d.alias, _, err = c.store.Apply(&d.doc, edit, c.at)
		d.doc.NotSecret = shortcode.LooksSecret(d.alias)
		if d.refusal = errors.Join(cmp.Or(c.checkScheme(d), err), refusal, expiryErr, hostErr, d.chooseCode(in)); d.refusal == nil {
			d.complete(in, c.store.Lifetime, c.at)
		}
		c.drafts = append(c.drafts, d)
	}
	c.passwords = r.callPasswords
	return nil
}

// checkScheme keeps an anonymous caller to web addresses, since no block list can judge any other.
func (c *creation) checkScheme(d *draft) error {
	if url := d.doc.Settings.URL; c.caller.Anonymous && url != "" && !destination.IsWeb(url) {
		return fault.New(fault.InvalidURL, "Without an account only web addresses can be shortened. Begin the destination with https:// or http://, or sign in.").On("url")
	}
	return nil
}

// complete gives an accepted draft its fingerprint, and the installation's lifetime if that applies.
func (d *draft) complete(in link.Input, lifetime time.Duration, now time.Time) {
	to := &d.doc.Settings
	defaultExpiry := !in.GivesExpiry() && in.ExpiresInDays == nil && lifetime > 0
	asked := *to
	if in.ExpiresInDays != nil {
		asked.ExpiresAt = time.Time{} // The same number of days is the same input, whenever it comes.
	}
	d.doc.Fingerprint = link.Digest(string(d.doc.Workspace), d.host, d.alias, d.prefix, string(d.style),
		fmt.Sprint(defaultExpiry, in.FetchTitle), link.DigestPart(in.ExpiresInDays), string(asked.Digest()))
	if defaultExpiry {
		d.refusal = to.ExpireAfter(lifetime, now)
	}
}

func (d *draft) chooseCode(in link.Input) error {
	switch {
	case in.Alias != nil && in.CodeStyle != "":
		return link.Invalid("codeStyle", "An alias is not generated, so it has no style. Give an alias or a code style, not both.")
	case in.Alias != nil && in.Prefix != nil:
		return link.Invalid("prefix", "A prefix goes before a generated code. Write it into the alias, or leave the alias out.")
	case !d.style.Valid():
		return link.Invalid("codeStyle", "%q is not a code style. Use RANDOM, COMPACT, READABLE or SECRET.", d.style)
	case in.Prefix != nil:
		prefix, err := shortcode.Prefix(*in.Prefix, d.style)
		d.prefix = prefix + "/"
		return err
	default:
		return shortcode.CheckNew(d.alias)
	}
}
