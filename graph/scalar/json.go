package scalar

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hopline/internal/platform/sliceutil"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/core"
)

// MarshalJSON writes a value as it was stored.
func MarshalJSON(value json.RawMessage) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(value) })
}

// UnmarshalJSON returns the compact text of a value, with its keys sorted.
func UnmarshalJSON(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	// Escaping would make a value count for more than its size against a limit.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(restore(value)); err != nil {
		return nil, fmt.Errorf("this is not a JSON value: %w", err)
	}
	return bytes.TrimSpace(text.Bytes()), nil
}

// digitsPrefix begins a string that stands for a number. It is not UTF-8, so no JSON string has it.
const digitsPrefix = "\xff"

// KeepDigits is a validation rule that preserves the exact digits of numbers in a JSON literal, which the
// parser would turn into int64 or float64. Numbers in variables already arrive as [json.Number].
func KeepDigits(observers *core.Events, _ core.AddErrFunc) {
	observers.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.ExpectedType != nil && value.ExpectedType.Name() == "JSON" {
			markDigits(value)
		}
	})
}

func markDigits(value *ast.Value) {
	if value.Kind == ast.IntValue || value.Kind == ast.FloatValue {
		value.Kind, value.Raw = ast.StringValue, digitsPrefix+value.Raw
	}
	for _, child := range value.Children {
		markDigits(child.Value)
	}
}

// restore undoes [KeepDigits], and the parser's reading of [] as nil. It copies, because one
// variable may be read by several fields at once.
func restore(value any) any {
	switch value := value.(type) {
	case string:
		if digits, marked := strings.CutPrefix(value, digitsPrefix); marked {
			return json.Number(digits)
		}
	case []any:
		return sliceutil.Map(value, restore)
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[key] = restore(member)
		}
		return members
	}
	return value
}
