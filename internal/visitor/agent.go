package visitor

import (
	"strings"

	"hopline/internal/platform/memo"
)

// cachedAgents keeps the cache under 3 MB even if every header has the maximum length.
const cachedAgents = 4096

// Agent is what a User-Agent header tells. Every name comes from a closed set, never from the
// header's own text. A bot has no names, since the browser that it claims to be is a disguise.
type Agent struct {
	Bot bool
	// Device is "desktop", "mobile" or "tablet". It is empty for a television or a console.
	Device  string
	Browser string
	OS      string
}

// Agents reads User-Agent headers and remembers the frequent ones. It is safe for concurrent use.
type Agents struct {
	cache *memo.Cache[Agent]
}

// NewAgents returns a reader with an empty cache.
func NewAgents() *Agents {
	return &Agents{cache: memo.New(memo.Options[Agent]{Size: cachedAgents})}
}

// Parse reads the first 512 bytes of a User-Agent header. An empty one is a bot's.
func (a *Agents) Parse(userAgent string) Agent {
	userAgent = userAgent[:min(len(userAgent), maxHeaderBytes)]
	agent, cached := a.cache.Get(userAgent)
	if !cached {
		agent = parseAgent(userAgent)
		// The copy keeps the cache from holding on to a larger buffer that the text is part of.
		a.cache.Set(strings.Clone(userAgent), agent)
	}
	return agent
}

func parseAgent(userAgent string) Agent {
	text := strings.ToLower(strings.TrimSpace(userAgent))
	if isBot(text) {
		return Agent{Bot: true}
	}
	system := systemOf(text)
	return Agent{Device: deviceOf(text, system), Browser: browserOf(text, system), OS: system}
}

// rule gives a name to every lower-case user agent that contains one of its tokens.
type rule struct {
	name   string
	tokens []string
}

func named(name string, tokens ...string) rule { return rule{name: name, tokens: tokens} }

// firstMatch returns the name of the first rule that matches. Order matters, because a user agent
// also names the browsers that it imitates.
func firstMatch(rules []rule, text string) string {
	for _, r := range rules {
		if containsAny(text, r.tokens...) {
			return r.name
		}
	}
	return ""
}

func containsAny(text string, tokens ...string) bool {
	for _, token := range tokens {
		if strings.Contains(text, token) {
			return true
		}
	}
	return false
}
