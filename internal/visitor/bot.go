package visitor

import (
	_ "embed"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

//go:embed data/bot-patterns.txt
var botPatternList string

// botPatterns compiles the list when it is first needed.
var botPatterns = sync.OnceValue(func() []pattern {
	var patterns []pattern
	for line := range strings.Lines(botPatternList) {
		if source := strings.TrimRight(line, "\r\n"); source != "" {
			patterns = append(patterns, compilePattern(source))
		}
	}
	return patterns
})

// previewFetchers often add their name to a browser's agent, where the list would miss it.
var previewFetchers = []string{"facebookexternalhit", "kakaotalk-scrap"}

// officeProbes mark the request with which Microsoft Office tries a link before it opens a browser.
var officeProbes = []string{"ms-office", "msoffice ", "microsoft office", ") word/", ") excel/", ") powerpoint/"}

// facebookApp begins the agent of Facebook's apps where they name no browser. The list takes any
// long agent without a space for a bot's.
const facebookApp = "[fban/"

// falsePositives removes words in the agents of in-app browsers that the bot list would match by
// mistake: WeChat's process name, the phone maker Cubot, and Google as maker or carrier.
var falsePositives = strings.NewReplacer(
	" process/tools", " ", "cubot", "x",
	"fbmf/google", "fbmf/x", "fbbd/google", "fbbd/x", "fbcr/google", "fbcr/x", "; google;", "; x;",
)

// isBot reports whether a trimmed, lower-case user agent is a bot's.
func isBot(text string) bool {
	if text == "" || containsAny(text, previewFetchers...) || containsAny(text, officeProbes...) {
		return true
	}
	if strings.HasPrefix(text, facebookApp) {
		return false
	}
	text = falsePositives.Replace(text)
	return slices.ContainsFunc(botPatterns(), func(p pattern) bool { return p.matches(text) })
}

// pattern is a regular expression with a substring that is searched for first, so that most
// expressions never run.
type pattern struct {
	literal string            // every match contains it
	confirm func(string) bool // nil when the pattern is only that substring
}

func (p pattern) matches(text string) bool {
	return strings.Contains(text, p.literal) && (p.confirm == nil || p.confirm(text))
}

// lookAround finds the groups that Go's regexp lacks.
var lookAround = regexp.MustCompile(`\(\?<?[!=](?:[^()]|\([^()]*\))*\)`)

// backtrackLimit is only a safeguard. On 512 bytes, no pattern in the list comes near it.
const backtrackLimit = 250 * time.Millisecond

// compilePattern panics on a bad pattern. The list is part of the program, and tests compile all of it.
func compilePattern(source string) pattern {
	// Removing look-around only widens a pattern, so a literal that the wider pattern requires is
	// required by the original too.
	widened := lookAround.ReplaceAllString(source, "")
	p := pattern{literal: requiredLiteral(widened)}
	switch {
	case widened != source:
		backtracking := regexp2.MustCompile(source, regexp2.ECMAScript)
		backtracking.MatchTimeout = backtrackLimit
		p.confirm = func(text string) bool {
			matched, err := backtracking.MatchString(text)
			return err == nil && matched
		}
	case regexp.QuoteMeta(p.literal) != source:
		p.confirm = regexp.MustCompile(source).MatchString
	}
	return p
}

// requiredLiteral returns the longest literal that every match of a pattern contains, or "".
func requiredLiteral(source string) string {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return ""
	}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	longest := ""
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(part.Rune) > len(longest) {
			longest = string(part.Rune)
		}
	}
	return longest
}
