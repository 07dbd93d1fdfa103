package click

import (
	"cmp"

	"hopline/internal/link"
	"hopline/internal/visitor"
)

// Derived has the dimensions that follow from the rest of a click.
const Derived DimensionSet = 1<<Site | 1<<Channel | 1<<Domain

// SiteOf returns the stored [Site] of a stored [Referrer], and the channel that it suggests.
func SiteOf(referrer string) visitor.Site {
	switch referrer {
	case visitor.Direct:
		return visitor.Site{}
	case "":
		return visitor.Site{Name: Unknown, Channel: visitor.Referral}
	default:
		return visitor.SiteOf(referrer)
	}
}

// DomainOf returns the stored [Domain] of a link's clicks. Those of an erased link have no link to tell by.
func DomainOf(id link.ID) string {
	if id == "" {
		return Unknown
	}
	return id.Host()
}

// derive sets the [Derived] dimensions of the rows from one on, which use none of the list's first texts.
// That is done when a click is stored, and when one is read that the first release stored. id is the link
// of the rows that name none.
func (l *List) derive(from, unusedTexts int, id link.ID) {
	type siteCodes struct{ site, channel Code }
	codeOf := memoise(l.NewCode)
	siteOf := byColumn(l, unusedTexts, Referrer.Column(), func(referrer string) siteCodes {
		site := SiteOf(referrer)
		return siteCodes{codeOf(site.Name), codeOf(string(site.Channel))}
	})
	ofMedium := byColumn(l, unusedTexts, UTMMedium.Column(), func(medium string) Code { return codeOf(string(visitor.ChannelOfMedium(medium))) })
	domainOf := byColumn(l, unusedTexts, LinkColumn, func(own string) Code { return codeOf(DomainOf(cmp.Or(link.ID(own), id))) })
	for i := from; i < len(l.Rows); i++ {
		r := &l.Rows[i]
		site, channel := siteOf(r), ofMedium(r)
		if channel == 0 && r.Codes[Source.Column()] != 0 {
			channel = codeOf(string(visitor.QR))
		}
		r.Codes[Site.Column()], r.Codes[Channel.Column()], r.Codes[Domain.Column()] = site.site, cmp.Or(channel, site.channel), domainOf(r)
	}
}

// Derived returns the click with its [Derived] dimensions, as storing it would set them.
func (c *Click) Derived() *Click {
	var clicks List
	_ = clicks.unpackRows(c.Pack(), true) // What has just been packed is whole.
	clicks.derive(0, 0, "")
	derived := new(Click)
	clicks.Load(&clicks.Rows[0], derived)
	return derived
}
