package demo

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/visitor"
)

const (
	botShare       = 0.06
	returningShare = 0.2
	// scanShare is the share of a printed link's clicks that are QR scans. Other links are never scanned.
	scanShare = 0.7
	// growth is how much lower the traffic was on the first day, as a share of today's.
	growth = 0.35
	// fade is how much of a spike is left a day later.
	fade = 0.4
)

// visitorGenerator makes up visitors.
type visitorGenerator struct {
	random       *rand.Rand
	place        func() place
	agent, phone func() visitor.Agent
	referrer     func() string
	hour         func() int
}

// clicksOn returns the links' clicks in the days before now, oldest first, and the conversions that they led to.
func clicksOn(links []demoLink, in auth.WorkspaceID, now time.Time) (*click.Packer, []*conversion.Conversion) {
	random := rand.New(rand.NewPCG(1, 1))
	people := visitorGenerator{
		random: random, place: oneOf(random, places), agent: oneOf(random, agents), phone: oneOf(random, phones),
		referrer: oneOf(random, referrers), hour: Weighted(random, byHour),
	}
	var clicks []click.Click
	var conversions []*conversion.Conversion
	for _, l := range links {
		from, until := daysBefore(now, min(l.age, Days)).UnixMilli(), daysBefore(now, l.expired).UnixMilli()
		// East of UTC it may be tomorrow already.
		for daysAgo := Days + 1; daysAgo >= -1; daysAgo-- {
			for _, c := range people.day(l.sample, daysBefore(now, daysAgo).UTC().Truncate(day), daysAgo) {
				if c.At >= from && c.At < until {
					c.Link, c.Workspace = l.id, in
					clicks, conversions = append(clicks, c), append(conversions, people.conversions(l.sample, c, now)...)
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
	return &batch, conversions
}

// day returns a link's clicks on one date, which begins for each visitor at their own midnight.
func (g visitorGenerator) day(s sample, date time.Time, daysAgo int) (clicks []click.Click) {
	usual := int(s.daily * byWeekday[date.Weekday()] * (1 - growth*float64(daysAgo)/Days) * (0.7 + 0.6*g.random.Float64()))
	var rush int
	if since := s.spike.daysAgo - daysAgo; since >= 0 {
		rush = int(s.spike.clicks * math.Pow(fade, float64(since)))
	}
	for len(clicks) < usual+rush {
		c := g.visit(s, date)
		if len(clicks) >= usual && !c.Bot {
			c.Traits[click.Referrer] = s.spike.referrer
		}
		clicks = append(clicks, c)
		if g.random.Float64() < returningShare {
			c.At += g.random.Int64N(time.Hour.Milliseconds())
			clicks = append(clicks, c)
		}
	}
	return clicks
}

func (g visitorGenerator) visit(s sample, date time.Time) click.Click {
	from := g.place()
	at := date.Add(time.Duration(g.hour()-from.offset)*time.Hour + time.Duration(g.random.Int64N(int64(time.Hour))))
	c := click.Click{At: at.UnixMilli(), Visitor: g.random.Uint64(), Bot: g.random.Float64() < botShare, Traits: click.Traits{
		click.Referrer: visitor.Direct, click.Country: from.country, click.Variant: g.variant(s),
	}}
	var agent visitor.Agent
	switch {
	case c.Bot:
	case slices.Contains(s.tags, printed) && g.random.Float64() < scanShare:
		agent, c.Traits[click.Source] = g.phone(), click.Scanned
	default:
		agent, c.Traits[click.Referrer] = g.agent(), cmp.Or(s.from, g.referrer())
	}
	c.Traits[click.Device], c.Traits[click.Browser], c.Traits[click.OS] = agent.Device, agent.Browser, agent.OS
	utm := s.plan.UTM.Values()
	copy(c.Traits[click.UTMSource:], utm[:])
	return c
}

func (g visitorGenerator) variant(s sample) string {
	if len(s.plan.Variants) == 0 {
		return ""
	}
	var choices []weighted[string]
	for _, v := range s.plan.Variants {
		choices = append(choices, weighted[string]{float64(v.Weight), v.ID})
	}
	return oneOf(g.random, choices)()
}

// conversions returns what a visitor did after a click, up to now. Some sign up, fewer buy, and a few get their money back.
func (g visitorGenerator) conversions(s sample, c click.Click, now time.Time) (all []*conversion.Conversion) {
	buys, luck := s.converts[c.Traits[click.Variant]], g.random.Float64()
	price, at := int64(1900+1000*g.random.IntN(8)), time.UnixMilli(c.At)
	c.Visitor = g.random.Uint64()
	order := fmt.Sprint("order-", c.Visitor>>24)
	steps := []struct {
		share float64
		input conversion.Input
	}{
		{2 * buys, conversion.Input{Name: "sign-up", ExternalID: order}},
		{buys, conversion.Input{Name: "sale", ExternalID: order, Amount: &price, Currency: "USD"}},
		{buys / 20, conversion.Input{Name: "sale", ExternalID: order + "-refund", Amount: new(-price), Currency: "USD"}},
	}
	for _, step := range steps {
		if at = at.Add(time.Duration(g.random.Int64N(int64(time.Hour)))); luck < step.share && !c.Bot && at.Before(now) {
			step.input.At = at
			all = append(all, conversion.New(c.Derived(), step.input))
		}
	}
	return all
}
