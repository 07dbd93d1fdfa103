package engine

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"hopline/internal/platform/fault"
)

const (
	maxTokens = 15_000
	maxDepth  = 15
	// maxName bounds the paths in errors, and the search for a name that a wrong one resembles.
	maxName = 255
	// maxRepeats keeps validation quick. It compares every pair of selections that land in one
	// place of the answer, so one field repeated up to the token limit would take it 45 seconds.
	maxRepeats = 100
)

var (
	errTooManyTokens = fault.New(fault.TooComplex, "The query has more than 15,000 tokens. Pass long inputs as variables.")
	errLongName      = fault.New(fault.TooComplex, "A field or alias in the query has a name of more than %d characters.", maxName)
	errTooDeep       = fault.New(fault.TooComplex, "The query is more than %d levels deep.", maxDepth)
	errTooRepetitive = fault.New(fault.TooComplex, "The query puts one field, or fragments, in the same place more than %d times. Check that no fragment spreads itself.", maxRepeats)
)

// checkShape refuses a query that is too large to validate. A syntax error is left for the
// executor to report.
func checkShape(query string) *fault.Error {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, maxTokens)
	if err != nil {
		// The parser has no error values for these.
		switch {
		case strings.Contains(err.Error(), "exceeded token limit"):
			return errTooManyTokens
		case strings.Contains(err.Error(), "exceeded maximum nesting depth"):
			return errTooDeep
		default:
			return nil
		}
	}
	s := shapeChecker{fragments: map[string]ast.SelectionSet{}}
	var roots []ast.SelectionSet
	for _, operation := range document.Operations {
		roots = append(roots, operation.SelectionSet)
	}
	// Fragments are validated too, whether or not they are used.
	for _, fragment := range document.Fragments {
		s.fragments[fragment.Name] = fragment.SelectionSet
		roots = append(roots, fragment.SelectionSet)
	}
	for _, root := range roots {
		if refused := s.check(root, &responseKey{}, 1); refused != nil {
			return refused
		}
	}
	return nil
}

type shapeChecker struct {
	fragments map[string]ast.SelectionSet
	steps     int
}

// A responseKey is one key of the response, with counts of the selections that are merged into it.
type responseKey struct {
	fields, fragments int
	children          map[string]*responseKey
}

func (k *responseKey) child(key string) *responseKey {
	if k.children == nil {
		k.children = map[string]*responseKey{}
	}
	if k.children[key] == nil {
		k.children[key] = &responseKey{}
	}
	return k.children[key]
}

func (s *shapeChecker) check(selections ast.SelectionSet, at *responseKey, depth int) *fault.Error {
	for _, selection := range selections {
		next, nextDepth := at, depth
		var inner ast.SelectionSet
		switch selection := selection.(type) {
		case *ast.Field:
			if max(len(selection.Alias), len(selection.Name)) > maxName {
				return errLongName
			}
			next, nextDepth, inner = at.child(selection.Alias), depth+1, selection.SelectionSet
			next.fields++
		case *ast.InlineFragment:
			inner = selection.SelectionSet
			at.fragments++
		case *ast.FragmentSpread:
			inner = s.fragments[selection.Name]
			at.fragments++
		}
		switch s.steps++; {
		case depth > maxDepth:
			return errTooDeep
		case max(next.fields, next.fragments) > maxRepeats:
			return errTooRepetitive
		case s.steps > maxCost:
			return errTooCostly
		}
		if refused := s.check(inner, next, nextDepth); refused != nil {
			return refused
		}
	}
	return nil
}
