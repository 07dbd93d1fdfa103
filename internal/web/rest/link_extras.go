package rest

import (
	"time"

	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/ptr"
)

// extrasBody is the part of a link that a plain one leaves empty.
type extrasBody struct {
	Rules            []ruleBody     `json:"rules"`
	Variants         []variantBody  `json:"variants"`
	DeepLinks        *deepLinksBody `json:"deep_links"`
	UTM              *utmBody       `json:"utm"`
	ForwardQuery     bool           `json:"forward_query"`
	ForwardPath      bool           `json:"forward_path"`
	TrackConversions bool           `json:"track_conversions"`
	HasPassword      bool           `json:"has_password"`
	Card             *cardBody      `json:"card"`
	HasSecretCode    bool           `json:"has_secret_code"`
	FetchingTitle    bool           `json:"fetching_title"`
}

// These leave out what is not set, and can be sent back as they are.
type (
	ruleBody struct {
		Countries        []string        `json:"countries,omitempty"`
		Devices          []string        `json:"devices,omitempty"`
		OperatingSystems []string        `json:"operating_systems,omitempty"`
		Languages        []string        `json:"languages,omitempty"`
		Parameters       []parameterBody `json:"parameters,omitempty"`
		From             time.Time       `json:"from,omitzero"`
		Until            time.Time       `json:"until,omitzero"`
		URL              string          `json:"url"`
	}
	parameterBody struct {
		Name  string `json:"name"`
		Value string `json:"value,omitempty"`
	}
	variantBody struct {
		ID     string `json:"id"`
		URL    string `json:"url"`
		Weight int    `json:"weight"`
	}
	deepLinksBody struct {
		IOS      string `json:"ios,omitempty"`
		Android  string `json:"android,omitempty"`
		Fallback string `json:"fallback,omitempty"`
	}
	utmBody struct {
		Source   string `json:"source,omitempty"`
		Medium   string `json:"medium,omitempty"`
		Campaign string `json:"campaign,omitempty"`
		Term     string `json:"term,omitempty"`
		Content  string `json:"content,omitempty"`
	}
	cardBody struct {
		Title       string `json:"title,omitempty"`
		Description string `json:"description,omitempty"`
		ImageURL    string `json:"image_url,omitempty"`
	}
)

func showExtras(l *link.Link) extrasBody {
	body := extrasBody{
		Rules:            []ruleBody{},
		Variants:         []variantBody{},
		DeepLinks:        ptr.OrNil(deepLinksBody(l.DeepLinks)),
		UTM:              ptr.OrNil(utmBody(l.UTM)),
		ForwardQuery:     l.ForwardQuery,
		ForwardPath:      l.ForwardPath,
		TrackConversions: l.TrackConversions,
		HasPassword:      l.Protected(),
		Card:             ptr.OrNil(cardBody(l.Card)),
		HasSecretCode:    l.SecretCode,
		FetchingTitle:    l.FetchingTitle,
	}
	for _, r := range l.Rules {
		rule := ruleBody{
			Countries: r.Countries, Devices: r.Devices, OperatingSystems: r.OperatingSystems, Languages: r.Languages,
			From: r.From.UTC(), Until: r.Until.UTC(), URL: r.URL,
		}
		for _, p := range r.Parameters {
			rule.Parameters = append(rule.Parameters, parameterBody(p))
		}
		body.Rules = append(body.Rules, rule)
	}
	for _, v := range l.Variants {
		body.Variants = append(body.Variants, variantBody(v))
	}
	return body
}

func readRule(o *object) routing.Rule {
	return routing.Rule{
		Countries:        orZero(o.texts("countries")),
		Devices:          orZero(o.texts("devices")),
		OperatingSystems: orZero(o.texts("operating_systems")),
		Languages:        orZero(o.texts("languages")),
		Parameters:       orZero(nestedList(o, "parameters", readParameter)),
		From:             orZero(o.time("from")),
		Until:            orZero(o.time("until")),
		URL:              o.requiredText("url"),
	}
}

func readParameter(o *object) routing.Parameter {
	return routing.Parameter{Name: o.requiredText("name"), Value: orZero(o.text("value"))}
}

func readVariant(o *object) routing.Variant {
	variant := routing.Variant{ID: orZero(o.text("id")), URL: o.requiredText("url"), Weight: 1}
	if weight := o.number("weight").Value; weight != nil {
		variant.Weight = *weight
	}
	return variant
}

func readDeepLinks(o *object) routing.DeepLinks {
	return routing.DeepLinks{IOS: orZero(o.text("ios")), Android: orZero(o.text("android")), Fallback: orZero(o.text("fallback"))}
}

func readUTM(o *object) routing.UTM {
	return routing.UTM{
		Source: orZero(o.text("source")), Medium: orZero(o.text("medium")), Campaign: orZero(o.text("campaign")),
		Term: orZero(o.text("term")), Content: orZero(o.text("content")),
	}
}

func readCard(o *object) link.Card {
	return link.Card{Title: orZero(o.text("title")), Description: orZero(o.text("description")), ImageURL: orZero(o.text("image_url"))}
}
