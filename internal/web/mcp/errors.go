package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// maxMistakes is enough to fix a call by.
const maxMistakes = 10

// renamed has the arguments whose name is not the core's name in snake case.
var renamed = map[string]string{"id": "link", "code": "link", "after": "cursor", "first": "limit", "orderBy": "order"}

// explain returns an error that the caller may read. It has a line for each mistake, with its code and its argument.
func explain(ctx context.Context, err error) error {
	mistakes := fault.All(err)
	if cause := middleware.PublicError(ctx, err); !cause.Code.Correctable() {
		mistakes = []*fault.Error{cause}
	}
	var lines []string
	for _, f := range mistakes[:min(len(mistakes), maxMistakes)] {
		argument := ""
		if f.Field != "" {
			argument = " (" + cmp.Or(renamed[f.Field], middleware.SnakeCase(f.Field)) + ")"
		}
		lines = append(lines, fmt.Sprintf("%s%s: %s", f.Code, argument, f.Message))
	}
	return errors.New(strings.Join(lines, "\n"))
}
