package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests tie deploy/ and the runbook to the server. promtool tests what the rules compute.

var (
	selectorPattern = regexp.MustCompile(`\b((?:hopline|process|go)[_:][\w:]+)(\{[^}]*\})?`)
	matcherPattern  = regexp.MustCompile(`(\w+)(=~|!=|=)"([^"]*)"`)
	groupingPattern = regexp.MustCompile(`\bby \(([^)]+)\)`)
	samplePattern   = regexp.MustCompile(`(?m)^([\w:]+)(\{.*\})? `)
)

type alertRule struct {
	Alert, Record, Expr string
	Labels              struct{ Severity string }
	Annotations         struct{ Runbook string }
}

func projectFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", path))
	require.NoError(t, err)
	return string(text)
}

func alertRules(t *testing.T) (rules []alertRule) {
	t.Helper()
	var file struct{ Groups []struct{ Rules []alertRule } }
	require.NoError(t, yaml.Unmarshal([]byte(projectFile(t, "deploy/prometheus/alerts.yml")), &file))
	for _, group := range file.Groups {
		rules = append(rules, group.Rules...)
	}
	require.NotEmpty(t, rules)
	return rules
}

func dashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(projectFile(t, "deploy/grafana/hopline.json")), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	require.NotEmpty(t, queries)
	return queries
}

func TestEveryAlertHasARunbookEntryAndIsTestedBothWays(t *testing.T) {
	t.Parallel()
	var cases struct {
		Tests []struct {
			Checks []struct {
				Alertname string
				Expected  []any `yaml:"exp_alerts"`
			} `yaml:"alert_rule_test"`
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(projectFile(t, "deploy/prometheus/alerts_test.yml")), &cases))
	fires, rests := map[string]bool{}, map[string]bool{}
	for _, test := range cases.Tests {
		for _, check := range test.Checks {
			if len(check.Expected) > 0 {
				fires[check.Alertname] = true
			} else {
				rests[check.Alertname] = true
			}
		}
	}
	entries := map[string]string{}
	for _, entry := range regexp.MustCompile(`(?m)^### (\w+)\n\n(\w+)`).FindAllStringSubmatch(projectFile(t, "docs/runbook.md"), -1) {
		entries[entry[1]] = strings.ToLower(entry[2])
	}

	severities := map[string]string{}
	for _, rule := range alertRules(t) {
		if rule.Alert != "" {
			severities[rule.Alert] = rule.Labels.Severity
			assert.Equal(t, "docs/runbook.md#"+strings.ToLower(rule.Alert), rule.Annotations.Runbook)
		}
	}
	assert.Equal(t, severities, entries, "each alert has an entry, which begins with its severity")
	alerts := slices.Sorted(maps.Keys(severities))
	assert.Equal(t, alerts, slices.Sorted(maps.Keys(fires)), "alerts with a case that fires")
	assert.Equal(t, alerts, slices.Sorted(maps.Keys(rests)), "alerts with a case that stays silent")
}

func TestRulesDashboardAndRunbookUseOnlyPublishedMetrics(t *testing.T) {
	t.Parallel()
	// Lists, providers, backups and certificates have metrics only where they are in use.
	const host = "metrics.hopline.example"
	list := filepath.Join(t.TempDir(), "hosts.txt")
	require.NoError(t, os.WriteFile(list, []byte("phish.example\n"), 0o600))
	provider := standIn(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	s, authority := migrated(t).secureServer(host, "--blocklists", list, "--backup-dir", t.TempDir(),
		"--safe-browsing-key=hunter2", "--safe-browsing-url", provider, "--allow-private-egress")
	api := s.secure(host, authority)
	api.location(api.mustCreate(vars{"url": "https://example.com/"}).Code)

	queries := append(dashboardQueries(t), projectFile(t, "docs/runbook.md"))
	var recorded strings.Builder
	for _, rule := range alertRules(t) {
		queries = append(queries, rule.Expr)
		if rule.Record != "" {
			recorded.WriteString(rule.Record + " 0\n")
		}
	}
	// Some series appear only once a job has run.
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		published := parseScrape(s.metrics() + recorded.String())
		for _, query := range queries {
			assert.Empty(t, published.lacks(query))
		}
	}, time.Minute, 250*time.Millisecond)
}

// scrape holds the labels of each series of each metric.
type scrape map[string][]map[string]string

func parseScrape(text string) scrape {
	metrics := scrape{}
	for _, sample := range samplePattern.FindAllStringSubmatch(text, -1) {
		// Prometheus adds this label.
		labels := map[string]string{"job": "hopline"}
		for _, label := range matcherPattern.FindAllStringSubmatch(sample[2], -1) {
			labels[label[1]] = label[3]
		}
		metrics[sample[1]] = append(metrics[sample[1]], labels)
	}
	return metrics
}

// lacks returns the query's selectors that match no series, and the labels that it groups by in vain.
func (s scrape) lacks(query string) (missing []string) {
	labels := map[string]string{}
	for _, selector := range selectorPattern.FindAllStringSubmatch(query, -1) {
		series := s[selector[1]]
		found := slices.IndexFunc(series, func(labels map[string]string) bool { return selects(selector[2], labels) })
		if found < 0 {
			missing = append(missing, selector[0])
			continue
		}
		maps.Copy(labels, series[found])
	}
	for _, grouping := range groupingPattern.FindAllStringSubmatch(query, -1) {
		for label := range strings.SplitSeq(grouping[1], ", ") {
			if labels[label] == "" {
				missing = append(missing, "the label "+label)
			}
		}
	}
	return missing
}

func selects(matchers string, labels map[string]string) bool {
	for _, matcher := range matcherPattern.FindAllStringSubmatch(matchers, -1) {
		value, has := labels[matcher[1]]
		holds := (value == matcher[3]) == (matcher[2] == "=")
		if matcher[2] == "=~" {
			holds = regexp.MustCompile("^(?:" + matcher[3] + ")$").MatchString(value)
		}
		if !has || !holds {
			return false
		}
	}
	return true
}
