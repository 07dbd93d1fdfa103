package graph

import (
	"encoding/json"
	"reflect"

	"hopline/graph/generated"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/ptr"
)

// linkInput converts a CreateLinkInput.
func linkInput(in map[string]any) link.Input {
	input := linkEdit(in).AsInput()
	input.Domain, input.Prefix = optionalIn[string](in, "domain").Value, optionalIn[string](in, "prefix").Value
	input.CodeStyle = shortcode.Style(ptr.OrZero(optionalIn[generated.CodeStyle](in, "codeStyle").Value))
	input.ReuseExisting = ptr.OrZero(optionalIn[bool](in, "reuseExisting").Value)
	return input
}

// linkEdit converts an UpdateLinkInput, whose fields have the names of [link.Fields].
func linkEdit(in map[string]any) link.Edit {
	edit := link.Edit{
		Alias:       optionalIn[string](in, "alias"),
		Password:    optionalIn[string](in, "password"),
		UTMTemplate: optionalIn[string](in, "utmTemplate"),
		FetchTitle:  optionalIn[bool](in, "fetchTitle"),
		ResetSpent:  ptr.OrZero(optionalIn[bool](in, "resetSpentClicks").Value),
	}
	for name, value := range in {
		if _, isSetting := link.FieldNamed(name); isSetting && name != "password" {
			edit.Give(name, coreValue(value))
		}
	}
	return edit
}

func optionalIn[T any](in map[string]any, name string) link.Optional[T] {
	value, present := in[name]
	if given, ok := coreValue(value).(T); ok {
		return link.Set(given)
	}
	return link.Optional[T]{Present: present}
}

// coreValue converts the value of an input's field to the type that the core has for it. Null gives nil.
func coreValue(value any) any {
	switch given := reflect.ValueOf(value); {
	case value == nil, (given.Kind() == reflect.Pointer || given.Kind() == reflect.Slice) && given.IsNil():
		return nil
	case given.Kind() == reflect.Pointer:
		value = given.Elem().Interface()
	}
	switch value := value.(type) {
	case json.RawMessage:
		return link.JSON(value)
	case generated.RedirectType:
		return redirectStatuses[value]
	case []generated.RuleInput:
		return rulesOf(value)
	case []generated.VariantInput:
		return variantsOf(value)
	default:
		return value
	}
}
