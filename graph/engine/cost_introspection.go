package engine

import (
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"
)

// introspect returns the parts of the schema that an introspection field yields for the given
// parent parts, so that its cost follows its real size. It stops once they would cost too much.
func introspect(schema *ast.Schema, field string, args map[string]any, from []any) (parts []any) {
	switch field {
	case "__schema":
		return []any{introspection.WrapSchema(schema)}
	case "__type":
		name, _ := args["name"].(string)
		return unlessNil(introspection.WrapTypeFromDef(schema, schema.Types[name]))
	}
	for _, part := range from {
		if parts = append(parts, children(part, field)...); len(parts) > maxCost {
			break
		}
	}
	return parts
}

func children(part any, field string) []any {
	switch part := part.(type) {
	case *introspection.Schema:
		switch field {
		case "types":
			return pointersTo(part.Types())
		case "directives":
			return pointersTo(part.Directives())
		case "mutationType":
			return unlessNil(part.MutationType())
		case "subscriptionType":
			return unlessNil(part.SubscriptionType())
		default:
			return unlessNil(part.QueryType())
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
			return unlessNil(part.OfType())
		}
	case *introspection.Field:
		if field == "args" {
			return pointersTo(part.Args)
		}
		return unlessNil(part.Type)
	case *introspection.InputValue:
		return unlessNil(part.Type)
	case *introspection.Directive:
		return pointersTo(part.Args)
	default:
		return nil
	}
}

func unlessNil(t *introspection.Type) []any {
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
