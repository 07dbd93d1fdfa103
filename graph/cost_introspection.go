package graph

import (
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"
)

// describedBy returns the parts of the schema to which a field of introspection leads from other
// parts, so that it is priced by what it will really hold. It stops at a number that costs too much.
func describedBy(schema *ast.Schema, field string, args map[string]any, from []any) (parts []any) {
	switch field {
	case "__schema":
		return []any{introspection.WrapSchema(schema)}
	case "__type":
		name, _ := args["name"].(string)
		return ifAny(introspection.WrapTypeFromDef(schema, schema.Types[name]))
	}
	for _, part := range from {
		if parts = append(parts, inside(part, field)...); len(parts) > maxCost {
			break
		}
	}
	return parts
}

func inside(part any, field string) []any {
	switch part := part.(type) {
	case *introspection.Schema:
		switch field {
		case "types":
			return pointersTo(part.Types())
		case "directives":
			return pointersTo(part.Directives())
		case "mutationType":
			return ifAny(part.MutationType())
		case "subscriptionType":
			return ifAny(part.SubscriptionType())
		default:
			return ifAny(part.QueryType())
		}
	case *introspection.Type:
		switch field {
		case "fields":
			return pointersTo(part.Fields(true))
		case "inputFields":
			return pointersTo(part.InputFields())
		case "enumValues":
			return pointersTo(part.EnumValues(true))
		case "interfaces":
			return pointersTo(part.Interfaces())
		case "possibleTypes":
			return pointersTo(part.PossibleTypes())
		default:
			return ifAny(part.OfType())
		}
	case *introspection.Field:
		if field == "args" {
			return pointersTo(part.Args)
		}
		return ifAny(part.Type)
	case *introspection.InputValue:
		return ifAny(part.Type)
	case *introspection.Directive:
		return pointersTo(part.Args)
	default:
		return nil
	}
}

func ifAny(t *introspection.Type) []any {
	if t == nil {
		return nil
	}
	return []any{t}
}

func pointersTo[T any](items []T) []any {
	pointers := make([]any, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}
