package engine

import "regexp"

// redactions lists the parser's and validator's messages that quote what was sent, which may be a
// password in the wrong place. Each replacement keeps the cause, and the error's location or path
// says where.
var redactions = []struct {
	pattern *regexp.Regexp
	keep    string
}{
	{regexp.MustCompile(`^(Unexpected \w+|Expected "\w+", found \w+) "`), "$1."},
	{regexp.MustCompile(`<Invalid>$`), "This is not GraphQL. Look for an unclosed string, a bad escape or number, or a stray character."},
	{regexp.MustCompile(`^(Expected value of type "[^"]+"), found `), "$1."},
	{regexp.MustCompile(`^((?:\w+|Enum "[^"]+") cannot represent [^:]+):`), "$1."},
	{regexp.MustCompile(`(?s)^Value .* does not exist in ("[^"]+") enum\.( Did you mean .*)?$`), "The value does not exist in the $1 enum.$2"},
	{regexp.MustCompile(`(?s) is not a valid (\w+)$`), "The value is not a valid $1."},
	{regexp.MustCompile(`^cannot use value .* as (\w+)$`), "The value is not a valid $1."},
	{regexp.MustCompile(`(?s)^operation .* not found$`), "`operationName` must name one of the query's operations."},
}

// withoutValues returns a message of the parser or validator less any value that it quotes.
func withoutValues(message string) string {
	for _, q := range redactions {
		if match := q.pattern.FindStringSubmatchIndex(message); match != nil {
			return string(q.pattern.ExpandString(nil, q.keep, message, match))
		}
	}
	return message
}
