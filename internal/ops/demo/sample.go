package demo

import (
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/link/routing"
	"hopline/internal/visitor"
)

// The tags.
const (
	blog       = "blog"
	docs       = "docs"
	events     = "events"
	hiring     = "hiring"
	launch     = "launch"
	newsletter = "newsletter"
	printed    = "print"
	product    = "product"
	social     = "social"
	campaign   = "summer-sale"
)

// sample is a made-up link, and the shape of its traffic.
type sample struct {
	slug, title, url string
	tags             []string
	// age is in days, as is expired, which is zero for a link that has not.
	age, expired int
	// daily is the clicks of a usual weekday.
	daily    float64
	spike    spike
	plan     routing.Routes
	disabled bool
	// from is the referrer of all its visitors, if they have one way to it.
	from string
	// converts is the share of its clicks that lead to a sale, by the id of the variant.
	converts map[string]float64
}

// spike is a rush of visitors from one site, which fades within days.
type spike struct {
	daysAgo  int
	clicks   float64
	referrer string
}

var samples = []sample{
	{slug: "home", title: "Home page", url: "https://example.com/", tags: []string{product, social}, age: 120, daily: 70},
	{slug: "pricing", title: "Pricing (A/B test)", url: "https://example.com/pricing", tags: []string{product}, age: 110, daily: 58,
		converts: map[string]float64{"monthly-first": 0.03, "yearly-first": 0.06},
		plan: routing.Routes{TrackConversions: true, Variants: []routing.Variant{
			{ID: "monthly-first", URL: "https://example.com/pricing?view=monthly", Weight: 60},
			{ID: "yearly-first", URL: "https://example.com/pricing?view=yearly", Weight: 40},
		}}},
	{slug: "get-app", title: "Get the app", url: "https://example.com/download", tags: []string{product, printed}, age: 105, daily: 44,
		plan: routing.Routes{Rules: []routing.Rule{
			{OperatingSystems: []string{"iOS"}, URL: "https://example.com/download/ios"},
			{OperatingSystems: []string{"Android"}, URL: "https://example.com/download/android"},
		}}},
	{slug: "shop", title: "Shop, by country", url: "https://example.net/shop", tags: []string{product}, age: 100, daily: 21,
		plan: routing.Routes{Rules: []routing.Rule{
			{Countries: []string{"DE", "AT", "CH"}, URL: "https://example.net/de/shop"},
			{Languages: []string{"fr"}, URL: "https://example.net/fr/shop"},
		}}},
	{slug: "quick-start", title: "Quick start guide", url: "https://example.org/docs/quick-start", tags: []string{docs}, age: 98, daily: 39},
	{slug: "reference", title: "API reference", url: "https://example.org/docs/api", tags: []string{docs}, age: 97, daily: 26},
	{slug: "status", title: "Service status", url: "https://example.net/status", age: 95, daily: 6, spike: spike{52, 260, "t.co"}},
	{slug: "community", title: "Community forum", url: "https://example.org/forum", tags: []string{social}, age: 93, daily: 14},
	{slug: "careers", title: "Open roles", url: "https://example.com/careers", tags: []string{hiring}, age: 91, daily: 11},
	{slug: "sale", title: "End-of-season sale", url: "https://example.net/shop/sale", tags: []string{newsletter, social}, age: 82, expired: 61, daily: 75,
		spike: spike{81, 310, "instagram.com"}},
	{slug: "remote", title: "How we run a remote team", url: "https://example.com/blog/remote-team", tags: []string{blog, hiring}, age: 76, daily: 8,
		spike: spike{75, 240, "linkedin.com"}},
	{slug: "beta", title: "Join the beta", url: "https://example.com/beta", tags: []string{product}, age: 72, expired: 24, daily: 19},
	{slug: "issue-41", title: "Newsletter 41: a faster editor", url: "https://example.com/newsletter/41", tags: []string{newsletter}, age: 66, daily: 2,
		spike: spike{65, 280, "mail.google.com"}, plan: mailing("issue-41")},
	{slug: "case-study", title: "Case study: a bakery goes online", url: "https://example.com/customers/bakery", tags: []string{blog}, age: 60, daily: 10},
	{slug: "poster", title: "Station poster", url: "https://example.com/welcome", tags: []string{printed}, age: 57, daily: 24,
		plan: routing.Routes{UTM: routing.UTM{Source: "poster", Medium: "print", Campaign: "stations"}}},
	{slug: "faster", title: "Making search ten times faster", url: "https://example.com/blog/faster-search", tags: []string{blog}, age: 45, daily: 13,
		spike: spike{43, 820, "news.ycombinator.com"}},
	{slug: "issue-42", title: "Newsletter 42: what comes next", url: "https://example.com/newsletter/42", tags: []string{newsletter}, age: 38, daily: 2,
		spike: spike{37, 330, "mail.google.com"}, plan: mailing("issue-42")},
	{slug: "survey", title: "Customer survey", url: "https://example.org/survey", tags: []string{newsletter}, age: 35, daily: 7},
	{slug: "designer", title: "We are hiring a product designer", url: "https://example.com/careers/product-designer", tags: []string{hiring, social}, age: 31, daily: 12},
	{slug: "v2", title: "Introducing version 2", url: "https://example.com/blog/version-2", tags: []string{launch, blog}, age: 20, daily: 52,
		spike: spike{19, 640, "producthunt.com"}},
	{slug: "tour", title: "Version 2 in three minutes", url: "https://example.net/videos/tour", tags: []string{launch, social}, age: 20, daily: 33,
		spike: spike{18, 210, "youtube.com"}},
	{slug: "upgrade", title: "Upgrading to version 2", url: "https://example.org/docs/upgrading", tags: []string{launch, docs}, age: 19, daily: 28},
	{slug: "press", title: "Press kit", url: "https://example.com/press", tags: []string{launch}, age: 19, daily: 5},
	{slug: "podcast", title: "Podcast: building in the open", url: "https://example.net/podcast/12", tags: []string{social}, age: 15, daily: 15},
	{slug: "booth", title: "Conference booth flyer", url: "https://example.com/events/conference", tags: []string{events, printed}, age: 13, daily: 18},
	{slug: "issue-43", title: "Newsletter 43: version 2 is here", url: "https://example.com/newsletter/43", tags: []string{newsletter, launch}, age: 10, daily: 4,
		spike: spike{9, 390, "mail.google.com"}, plan: mailing("issue-43")},
	{slug: "slides", title: "Slides from the keynote", url: "https://example.org/talks/keynote.pdf", tags: []string{events}, age: 8, daily: 16},
	{slug: "webinar", title: "Webinar: reports that get read", url: "https://example.com/events/webinar", tags: []string{events, social}, age: 5, daily: 31},
	{slug: "gift-guide", title: "Gift guide (draft)", url: "https://example.net/shop/gifts", tags: []string{newsletter}, age: 3, disabled: true},
	{slug: "changelog", title: "What is new this month", url: "https://example.org/changelog", tags: []string{docs, product}, age: 2, daily: 36},
	channel("mail", "newsletter", "email", "mail.google.com", 26, 0.07),
	channel("text message", "customers", "sms", visitor.Direct, 11, 0.09),
	channel("flyer", "flyer", "print", visitor.Direct, 14, 0.02, printed),
	channel("search ad", "google", "cpc", "google.com", 38, 0.03),
}

// channel returns one of the links of a campaign that has run for two months.
func channel(name, source, medium, from string, daily, converts float64, tags ...string) sample {
	return sample{
		slug: "summer-" + medium, title: "Summer sale: " + name, url: "https://example.net/shop/summer", tags: append(tags, campaign),
		age: 70, daily: daily, from: from, converts: map[string]float64{"": converts},
		plan: routing.Routes{TrackConversions: true, UTM: routing.UTM{Source: source, Medium: medium, Campaign: campaign}},
	}
}

func mailing(issue string) routing.Routes {
	return routing.Routes{UTM: routing.UTM{Source: "newsletter", Medium: "email", Campaign: issue}}
}

func (s sample) row(in auth.WorkspaceID, now time.Time) imports.Row {
	// A code is taken for ever, so a suffix keeps the plain word free for a real link.
	code := s.slug + "-" + strings.ToLower(string(in[:4]))
	a := imports.Row{
		Edit:  link.Edit{Settings: link.Settings{URL: s.url, Title: s.title, Tags: s.tags, Disabled: s.disabled, Extras: link.Extras{Routes: s.plan}}},
		Codes: []string{code}, CreatedAt: daysBefore(now, s.age),
	}
	if s.expired > 0 {
		a.ExpiresAt = daysBefore(now, s.expired)
	}
	return a
}

func daysBefore(now time.Time, days int) time.Time { return now.Add(-time.Duration(days) * day) }
