package fault_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The core's messages reach GraphQL, REST, the command line and the dashboard unchanged, and each
// of those has its own name for a field.
func TestNoMessageOfTheCoreSpellsAnAPIName(t *testing.T) {
	t.Parallel()
	schema, err := os.ReadFile("../../../schema.graphqls")
	require.NoError(t, err)
	spellings := map[string]bool{}
	for _, declared := range regexp.MustCompile(`\b([a-z]{2}\w*)[:(]`).FindAllStringSubmatch(string(schema), -1) {
		name := declared[1]
		spellings["`"+name+"`"] = true
		if snake := strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(name, "_$0")); snake != name {
			spellings[name], spellings[snake], spellings["`"+snake+"`"] = true, true, true
		}
	}
	require.True(t, spellings["maxClicks"] && spellings["max_clicks"] && spellings["`after`"])

	sentence, word := regexp.MustCompile(` .*[.?] ?$`), regexp.MustCompile("`\\w+`|\\w+")
	core := regexp.MustCompile(`^(abuse|auth|click|integration|link|platform|visitor)/.*\.go$`)
	require.NoError(t, fs.WalkDir(os.DirFS("../.."), ".", func(name string, entry fs.DirEntry, err error) error {
		if entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !core.MatchString(name) || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.BasicLit)
			if !ok {
				continue
			}
			if text, _ := strconv.Unquote(literal.Value); sentence.MatchString(text) {
				for _, w := range word.FindAllString(text, -1) {
					assert.False(t, spellings[w], "%s: %q spells %s. Say it in plain words, and name the field with On.", name, text, w)
				}
			}
		}
		return nil
	}))
}
