package rest

import (
	"cmp"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/shortcode"
	"hopline/internal/web/middleware"
)

func linkInput(o *object) link.Input {
	input := newLinkFields(o)
	input.ReuseExisting = orZero(o.flag("reuse_existing"))
	return input
}

// newLinkFields reads what a create and an upsert have in common.
func newLinkFields(o *object) link.Input {
	if raw := o.values["long_url"]; raw == nil || string(raw) == "null" {
		o.refuse("long_url", "`%s` is required.", o.path+"long_url")
	}
	input := linkFields(o, "disabled").AsInput()
	input.Domain, input.Prefix = o.text("domain").Value, o.text("prefix").Value
	input.CodeStyle = choose(&o.input, "code_style", orZero(o.text("code_style")), shortcode.Random, shortcode.Compact, shortcode.Readable, shortcode.Secret)
	input.ExpiresInDays = o.number("expires_in_days").Value
	return input
}

func shortenInput(o *object) link.Input {
	edit := link.Edit{Settings: link.Settings{URL: o.requiredText("long_url")}, Alias: o.text("custom_alias")}
	give(&edit, "expiresAt", o.time("expires_at"))
	return edit.AsInput()
}

func linkEdit(o *object) link.Edit {
	edit := linkFields(o)
	edit.ResetSpent = orZero(o.flag("reset_spent_clicks"))
	return edit
}

// linkFieldNames has this API's name for each of [link.Fields].
var linkFieldNames = func() (names []string) {
	for _, f := range link.Fields {
		names = append(names, cmp.Or(renamed[f.Name], middleware.SnakeCase(f.Name)))
	}
	return names
}()

// linkFields reads what a create and an edit have in common: each of [link.Fields] by its type, but for those to leave out.
func linkFields(o *object, without ...string) (edit link.Edit) {
	for i, f := range link.Fields {
		name := linkFieldNames[i]
		if f.Name == "password" || slices.Contains(without, f.Name) {
			continue
		}
		switch f.In(&edit.Settings).(type) {
		case *string:
			give(&edit, f.Name, o.text(name))
		case *[]string:
			give(&edit, f.Name, o.texts(name))
		case *int:
			give(&edit, f.Name, o.number(name))
		case *bool:
			give(&edit, f.Name, o.flag(name))
		case *time.Time:
			give(&edit, f.Name, o.time(name))
		case *link.JSON:
			give(&edit, f.Name, field[link.JSON](o, name, "JSON"))
		case *[]routing.Rule:
			give(&edit, f.Name, nestedList(o, name, readRule))
		case *[]routing.Variant:
			give(&edit, f.Name, nestedList(o, name, readVariant))
		case *routing.DeepLinks:
			give(&edit, f.Name, nested(o, name, readDeepLinks))
		case *routing.UTM:
			give(&edit, f.Name, nested(o, name, readUTM))
		case *link.Card:
			give(&edit, f.Name, nested(o, name, readCard))
		}
	}
	edit.Alias, edit.Password = o.text("alias"), o.text("password")
	edit.UTMTemplate, edit.FetchTitle = o.text("utm_template"), o.flag("fetch_title")
	return edit
}

func give[T any](edit *link.Edit, name string, read link.Optional[T]) {
	if read.Value != nil {
		edit.Give(name, *read.Value)
	} else if read.Present {
		edit.Give(name, nil)
	}
}
