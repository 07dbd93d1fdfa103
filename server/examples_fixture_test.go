package main

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// manualBase is the server that the manual's examples call.
const manualBase = "http://127.0.0.1:8080"

type codeBlock struct {
	language, text string
	// adjoins says that no prose comes between it and the block before.
	adjoins bool
}

func codeBlocks(t *testing.T, page string) (blocks []codeBlock) {
	t.Helper()
	text, end := projectFile(t, page), 0
	for _, at := range codeBlockPattern.FindAllStringSubmatchIndex(text, -1) {
		blocks = append(blocks, codeBlock{text[at[2]:at[3]], text[at[4]:at[5]], strings.TrimSpace(text[end:at[0]]) == ""})
		end = at[1]
	}
	return blocks
}

// example is a GraphQL operation of the manual, or a shell script that calls [manualBase] with curl.
type example struct {
	codeBlock
	page string
	// answer is the JSON or text straight after it, or else its entry in testdata/answers.json.
	answer string
}

// examples returns those of the pages, in order.
func examples(t *testing.T, pages []string) (all []example) {
	t.Helper()
	// Each answer is under its page and a piece of its example.
	var unshown map[string]map[string]json.RawMessage
	readCases(t, "testdata/answers.json", &unshown)
	for _, page := range pages {
		blocks := append(codeBlocks(t, page), codeBlock{})
		for i, block := range blocks {
			isCall := block.language == "sh" && strings.Contains(block.text, "curl ") && strings.Contains(block.text, manualBase)
			if block.language != "graphql" && !isCall {
				continue
			}
			e := example{codeBlock: block, page: page}
			if next := blocks[i+1]; next.adjoins && (next.language == "json" || next.language == "text") {
				e.answer = next.text
			}
			for piece, answer := range unshown[page] {
				if strings.Contains(e.text, piece) {
					require.Empty(t, e.answer, "%s has two answers for:\n%s", page, e.text)
					e.answer = string(answer)
					delete(unshown[page], piece)
				}
			}
			require.NotEmpty(t, e.answer, "neither %s nor testdata/answers.json has the answer to:\n%s", page, e.text)
			all = append(all, e)
		}
	}
	for page, left := range unshown {
		require.Empty(t, left, "%s has no example for these answers", page)
	}
	return all
}

// fits compares a text with what the manual shows, as JSON if that is JSON. A "…" stands for any
// text, for any value but null, and as a key for further keys.
func fits(shown, got string) bool {
	var want, have any
	if json.Unmarshal([]byte(shown), &want) != nil {
		return fitsValue(strings.TrimSpace(shown), strings.TrimSpace(strings.ReplaceAll(got, "\r\n", "\n")))
	}
	if json.Unmarshal([]byte(got), &have) != nil {
		have = strings.TrimSpace(got)
	}
	return fitsValue(want, have)
}

func fitsValue(want, have any) bool {
	switch want := want.(type) {
	case string:
		if want == "…" {
			return have != nil
		}
		text, ok := have.(string)
		return ok && regexp.MustCompile(`(?s)^`+strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")+`$`).MatchString(text)
	case []any:
		items, ok := have.([]any)
		return ok && slices.EqualFunc(want, items, fitsValue)
	case map[string]any:
		fields, ok := have.(map[string]any)
		for key, value := range want {
			if field, has := fields[key]; key != "…" && (!has || !fitsValue(value, field)) {
				return false
			}
		}
		return ok && (want["…"] != nil || len(fields) == len(want))
	default:
		return want == have
	}
}

func TestAnAnswerFitsOnlyWhatTheManualShows(t *testing.T) {
	t.Parallel()
	const shown = `{"id": "wh_…", "at": "…", "list": [1, null], "more": {"a": true, "…": "…"}}`
	const good = `{"id": "wh_1", "at": 5, "list": [1, null], "more": {"a": true, "b": 2}}`
	assert.True(t, fits(shown, good))
	for _, change := range [][2]string{
		{`wh_1`, `im_1`}, {`5`, `null`}, {`[1, null]`, `[1]`}, {`[1,`, `["1",`}, {`"a": true,`, ``}, {`"at"`, `"errors": [], "at"`}, {`}}`, `}`},
	} {
		assert.False(t, fits(shown, strings.Replace(good, change[0], change[1], 1)), change)
	}
	assert.True(t, fits("HTTP/1.1 303 …\nB: 2\n", "HTTP/1.1 303 See Other\r\nA: 1\r\nB: 2\r\n\r\n"))
	assert.False(t, fits("HTTP/1.1 303 …", "HTTP/1.1 403 Forbidden"))
}
