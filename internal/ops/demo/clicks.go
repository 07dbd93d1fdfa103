package demo

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/visitor"
)

const (
	botShare       = 0.06
	returningShare = 0.2
	// scanShare holds for printed links. Others are never scanned.
	scanShare = 0.7
	// growth is how much of today's traffic was missing on the first day.
	growth = 0.35
	// fade is how much of a spike is left a day later.
	fade = 0.4
)

// crowd makes up visitors.
type crowd struct {
	random       *rand.Rand
	place        func() place
	agent, phone func() visitor.Agent
	referrer     func() string
	hour         func() int
}

// clicksOn returns the links' clicks in the days before now, oldest first.
func clicksOn(links []made, in auth.WorkspaceID, now time.Time) *click.Packer {
	random := rand.New(rand.NewPCG(1, 1))
	people := crowd{
		random: random, place: oneOf(random, places), agent: oneOf(random, agents), phone: oneOf(random, phones),
		referrer: oneOf(random, referrers), hour: Weighted(random, byHour),
	}
	var clicks []click.Click
	for _, l := range links {
		from, until := daysBefore(now, min(l.age, Days)).UnixMilli(), daysBefore(now, l.expired).UnixMilli()
		// East of UTC it may be tomorrow already.
		for daysAgo := Days + 1; daysAgo >= -1; daysAgo-- {
			for _, c := range people.day(l.sample, daysBefore(now, daysAgo).UTC().Truncate(day), daysAgo) {
				if c.At >= from && c.At < until {
					c.Link, c.Workspace = l.id, in
					clicks = append(clicks, c)
				}
			}
		}
	}
	slices.SortFunc(clicks, func(a, b click.Click) int { return cmp.Compare(a.At, b.At) })
	var batch click.Packer
	for i := range clicks {
		clicks[i].Position = int64(i)
		batch.Add(&clicks[i])
	}
	return &batch
}

// day returns a link's clicks on one date, which begins for each visitor at their own midnight.
func (cr crowd) day(s sample, date time.Time, daysAgo int) (clicks []click.Click) {
	usual := int(s.daily * byWeekday[date.Weekday()] * (1 - growth*float64(daysAgo)/Days) * (0.7 + 0.6*cr.random.Float64()))
	var rush int
	if since := s.spike.daysAgo - daysAgo; since >= 0 {
		rush = int(s.spike.clicks * math.Pow(fade, float64(since)))
	}
	for len(clicks) < usual+rush {
		c := cr.visit(s, date)
		if len(clicks) >= usual && !c.Bot {
			c.Traits[click.Referrer] = s.spike.referrer
		}
		clicks = append(clicks, c)
		if cr.random.Float64() < returningShare {
			c.At += cr.random.Int64N(time.Hour.Milliseconds())
			clicks = append(clicks, c)
		}
	}
	return clicks
}

func (cr crowd) visit(s sample, date time.Time) click.Click {
	from := cr.place()
	at := date.Add(time.Duration(cr.hour()-from.offset)*time.Hour + time.Duration(cr.random.Int64N(int64(time.Hour))))
	c := click.Click{At: at.UnixMilli(), Visitor: cr.random.Uint64(), Bot: cr.random.Float64() < botShare, Traits: click.Traits{
		click.Referrer: visitor.Direct, click.Country: from.country, click.City: from.city + ", " + from.country, click.Variant: cr.variant(s),
	}}
	var agent visitor.Agent
	switch {
	case c.Bot:
	case slices.Contains(s.tags, printed) && cr.random.Float64() < scanShare:
		agent, c.Traits[click.Source] = cr.phone(), click.Scanned
	default:
		agent, c.Traits[click.Referrer] = cr.agent(), cr.referrer()
	}
	c.Traits[click.Device], c.Traits[click.Browser], c.Traits[click.OS] = agent.Device, agent.Browser, agent.OS
	return c
}

func (cr crowd) variant(s sample) string {
	if len(s.plan.Variants) == 0 {
		return ""
	}
	var shares []share[string]
	for _, v := range s.plan.Variants {
		shares = append(shares, share[string]{float64(v.Weight), v.ID})
	}
	return oneOf(cr.random, shares)()
}
