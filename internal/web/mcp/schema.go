package mcp

import (
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"hopline/internal/platform/sliceutil"
)

// schemaOf describes a tool's arguments or result. A field is required unless its tag lets it be omitted.
func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[status]():    oneOf(statuses),
		reflect.TypeFor[order]():     oneOf(orders),
		reflect.TypeFor[clearable](): oneOf(slices.Sorted(maps.Keys(clearables))),
		reflect.TypeFor[interval]():  oneOf(slices.Sorted(maps.Keys(intervals))),
		reflect.TypeFor[dimension](): oneOf(dimensions()),
	}})
	if err != nil {
		panic(err) // The types are fixed, so every start would fail.
	}
	forbidNull(schema)
	return schema
}

func oneOf[T ~string](values []T) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Enum: sliceutil.Map(values, func(value T) any { return string(value) })}
}

// forbidNull gives each pointer and list one type. Some models take no schema with a choice of types,
// and a null argument could mean either to keep a value or to clear it.
func forbidNull(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	forbidNull(schema.Items)
	forbidNull(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		forbidNull(property)
	}
}
