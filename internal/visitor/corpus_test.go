package visitor

import (
	"os"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func readAgentFile(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(testenv.SharedData(t, "user-agents/"+name))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, into))
}

func labelledAgents(t *testing.T, name string) []string {
	t.Helper()
	var byProduct map[string][]string
	readAgentFile(t, name, &byProduct)
	var all []string
	for _, userAgents := range byProduct {
		all = append(all, userAgents...)
	}
	require.Greater(t, len(all), 500)
	return all
}

func botShare(t *testing.T, name string) float64 {
	t.Helper()
	agents, all, bots := NewAgents(), labelledAgents(t, name), 0
	for _, userAgent := range all {
		if agents.Parse(userAgent).Bot {
			bots++
		}
	}
	t.Logf("%s: %d of %d are bots", name, bots, len(all))
	return float64(bots) / float64(len(all))
}

func TestCrawlersAreBotsAndBrowsersAreNot(t *testing.T) {
	t.Parallel()
	assert.GreaterOrEqual(t, botShare(t, "crawlers.yml"), 0.97)
	assert.LessOrEqual(t, botShare(t, "browsers.yml"), 0.02)
}

func TestTheShortcutsChangeNoPatternsVerdict(t *testing.T) {
	t.Parallel()
	crawlers := labelledAgents(t, "crawlers.yml")
	for i, source := range strings.Split(strings.TrimRight(botPatternList, "\r\n"), "\n") {
		p, reference := botPatterns()[i], regexp2.MustCompile(strings.TrimSuffix(source, "\r"), regexp2.ECMAScript)
		for _, userAgent := range crawlers {
			text := strings.ToLower(userAgent)
			want, err := reference.MatchString(text)
			require.NoError(t, err)
			require.Equal(t, want, p.matches(text), "%q on %q", source, text)
		}
	}
}

func TestMainstreamSystemsAreNamed(t *testing.T) {
	t.Parallel()
	var file struct {
		Cases []struct {
			UserAgent string `yaml:"user_agent_string"`
			Family    string `yaml:"family"`
		} `yaml:"test_cases"`
	}
	readAgentFile(t, "test_os.yaml", &file)
	names := map[string]string{
		"Windows": windows, "Mac OS X": macOS, "iOS": IOS, "Android": Android, "Chrome OS": chromeOS, "Linux": linux, "Ubuntu": linux,
	}
	right, total := 0, 0
	for _, c := range file.Cases {
		want, mainstream := names[c.Family]
		if !mainstream {
			continue
		}
		total++
		// Many of these agents are scripts, for which Parse would name no system.
		if got := systemOf(strings.ToLower(c.UserAgent)); got == want {
			right++
		} else {
			t.Logf("%q for %s: %.150s", got, want, c.UserAgent)
		}
	}
	t.Logf("%d of %d are right", right, total)
	assert.GreaterOrEqual(t, float64(right)/float64(total), 0.95)
}
