package link

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/destination"
	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

const (
	maxCardTitle       = 200
	maxCardDescription = 500
)

// Campaign is all that a visit needs beyond a plain link. Targets share it, so it must not be changed.
type Campaign struct {
	Plan routing.Plan `bson:"plan,omitempty"`
	// PasswordHash is for checking a visitor's attempt, and is shown to nobody.
	PasswordHash string `bson:"password,omitempty" json:"-"`
	Card         Card   `bson:"card,omitempty"`
}

// Card is what preview crawlers are shown in place of the destination's own Open Graph tags.
type Card struct {
	Title       string `bson:"title,omitempty"`
	Description string `bson:"description,omitempty"`
	ImageURL    string `bson:"imageUrl,omitempty"`
}

// IsZero reports whether there is no card.
func (c Card) IsZero() bool { return c == Card{} }

// Protected reports whether only a visitor who gives the password may see a destination.
func (t Target) Protected() bool { return t.Campaign != nil && t.Campaign.PasswordHash != "" }

// Routed reports whether a visit needs [routing.Decide].
func (t Target) Routed() bool { return t.Campaign != nil && !t.Campaign.Plan.IsZero() }

// Plan returns the link's plan, which is zero for a plain link.
func (t Target) Plan() routing.Plan { return t.Campaign.orZero().Plan }

// Card returns the link's social card, which is zero if it has none.
func (t Target) Card() Card { return t.Campaign.orZero().Card }

func (c *Campaign) orZero() Campaign {
	if c == nil {
		return Campaign{}
	}
	return *c
}

// orNil returns nil for an empty campaign, which is never stored.
func (c *Campaign) orNil() *Campaign {
	if c.Plan.IsZero() && c.PasswordHash == "" && c.Card.IsZero() {
		return nil
	}
	return c
}

// Encode returns the campaign in a form that [DecodeCampaign] reads, and "" for nil.
func (c *Campaign) Encode() string {
	if c == nil {
		return ""
	}
	encoded, _ := bson.Marshal(c) // Strings, numbers and times cannot fail.
	return string(encoded)
}

// DecodeCampaign reverses [Campaign.Encode] for a campaign that is not nil.
func DecodeCampaign(encoded string) (*Campaign, bool) {
	var c Campaign
	return &c, bson.Unmarshal([]byte(encoded), &c) == nil
}

// Weight estimates the bytes that the campaign keeps on the heap.
func (c *Campaign) Weight() int {
	if c == nil {
		return 0
	}
	const base, perRule, perEntry = 256, 192, 32
	size := base + len(c.Encode()) + len(c.Plan.Variants)*perEntry
	for _, r := range c.Plan.Rules {
		size += perRule + perEntry*(len(r.Countries)+len(r.Devices)+len(r.OperatingSystems)+len(r.Languages)+len(r.Parameters))
	}
	return size
}

// restore makes the edit set everything but the password to what c has.
func (c *Campaign) restore(edit *Edit) {
	from := c.orZero()
	edit.Rules, edit.Variants, edit.DeepLinks = Set(from.Plan.Rules), Set(from.Plan.Variants), Set(from.Plan.DeepLinks)
	edit.UTM, edit.ForwardQuery, edit.Card = Set(from.Plan.UTM), Set(from.Plan.ForwardQuery), Set(from.Card)
}

// campaign returns the input's campaign as it came, unchecked and without the password.
func (in Input) campaign() *Campaign {
	plan := routing.Plan{Rules: in.Rules, Variants: in.Variants, DeepLinks: in.DeepLinks, UTM: in.UTM, ForwardQuery: in.ForwardQuery}
	return (&Campaign{Plan: plan, Card: in.Card}).orNil()
}

// urls returns the addresses in the plan, those with an app's scheme too.
func (c *Campaign) urls() []string {
	plan := c.orZero().Plan
	var urls []string
	for _, rule := range plan.Rules {
		urls = append(urls, rule.URL)
	}
	for _, variant := range plan.Variants {
		urls = append(urls, variant.URL)
	}
	for _, url := range []string{plan.DeepLinks.IOS, plan.DeepLinks.Android, plan.DeepLinks.Fallback} {
		if url != "" {
			urls = append(urls, url)
		}
	}
	return urls
}

// setCampaign is the part of [Store.apply] that deals with the campaign.
func (s *Store) setCampaign(to *settings, edit Edit, blocked bool) error {
	if edit.Password.Present || edit.UTMTemplate.Present {
		return errors.New("an edit was applied before it was sealed")
	}
	if !cmp.Or(edit.Rules.Present, edit.Variants.Present, edit.DeepLinks.Present, edit.UTM.Present,
		edit.ForwardQuery.Present, edit.passwordHash.Present, edit.Card.Present) {
		return nil
	}
	before, next := to.Campaign, to.Campaign.orZero()
	edit.Rules.assign(&next.Plan.Rules)
	edit.Variants.assign(&next.Plan.Variants)
	edit.DeepLinks.assign(&next.Plan.DeepLinks)
	edit.UTM.assign(&next.Plan.UTM)
	edit.ForwardQuery.assign(&next.Plan.ForwardQuery)
	edit.passwordHash.assign(&next.PasswordHash)
	err := errors.Join(s.checkPlan(&next.Plan, before.urls()), optional(edit.Card, &next.Card, s.cardOf(next.Card)))
	if err != nil {
		return err
	}

	to.Campaign = next.orNil()
	if blocked && !slices.Equal(before.urls(), to.Campaign.urls()) {
		switch {
		case edit.Rules.Present:
			return frozen("rules")
		case edit.Variants.Present:
			return frozen("variants")
		default:
			return frozen("deepLinks")
		}
	}
	return nil
}

// checkPlan cleans the plan, and gives each address that the link did not have the checks of a destination.
func (s *Store) checkPlan(plan *routing.Plan, had []string) error {
	if plan.IsZero() {
		*plan = routing.Plan{}
		return nil
	}
	clean, exits, err := plan.Clean()
	*plan = clean
	for _, exit := range exits {
		if !slices.Contains(had, exit.URL) {
			err = errors.Join(err, s.screen(exit.Field, exit.Destination))
		}
	}
	for i, rule := range clean.Rules {
		_, fromErr := timeOf(fmt.Sprintf("rules.%d.from", i))(rule.From)
		_, untilErr := timeOf(fmt.Sprintf("rules.%d.until", i))(rule.Until)
		err = errors.Join(err, fromErr, untilErr)
	}
	return err
}

func (s *Store) cardOf(current Card) func(Card) (Card, error) {
	return func(card Card) (Card, error) {
		err := errors.Join(
			fault.CheckLine("card.title", "card's title", card.Title, maxCardTitle),
			fault.CheckLine("card.description", "card's description", card.Description, maxCardDescription),
		)
		if card.ImageURL == "" || card.ImageURL == current.ImageURL {
			return card, err
		}
		image, problem := destination.Parse(card.ImageURL)
		if problem != nil {
			return card, errors.Join(err, problem.On("card.imageUrl"))
		}
		card.ImageURL = image.URL
		return card, errors.Join(err, s.screen("card.imageUrl", image))
	}
}
