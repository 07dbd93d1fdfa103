package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeBlockPattern = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```\n")
	headingPattern   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	targetPattern    = regexp.MustCompile(`(?:\]\(|<img src=")([^)"]+)`)
	notInAnchor      = regexp.MustCompile(`[^\pL\pN _-]`)
)

// manualPages returns paths from the root of the project, the README's first.
func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := fs.Glob(os.DirFS(".."), "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	return append([]string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md"}, pages...)
}

// inProse returns the first group of each match outside a page's code blocks.
func inProse(t *testing.T, page string, pattern *regexp.Regexp) (found []string) {
	t.Helper()
	for _, match := range pattern.FindAllStringSubmatch(codeBlockPattern.ReplaceAllString(projectFile(t, page), ""), -1) {
		found = append(found, match[1])
	}
	return found
}

// anchors returns those that GitHub gives a page's headings.
func anchors(t *testing.T, page string) (all []string) {
	t.Helper()
	for _, heading := range inProse(t, page, headingPattern) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return all
}

func TestTheManualsLinksLeadToFilesAndHeadings(t *testing.T) {
	t.Parallel()
	for _, page := range manualPages(t) {
		for _, target := range inProse(t, page, targetPattern) {
			if strings.HasPrefix(target, "https://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(page)
			}
			file = path.Join(path.Dir(page), file)
			_, err := fs.Stat(os.DirFS(".."), file)
			if assert.NoError(t, err, "%s links to %s", page, target) && hasAnchor {
				assert.Contains(t, anchors(t, file), anchor, "%s links to %s", page, target)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	t.Parallel()
	assert.Subset(t, inProse(t, "README.md", targetPattern), manualPages(t)[1:])
}

func TestTheManualAndTheDeploymentFilesNameRealSettings(t *testing.T) {
	t.Parallel()
	known := []string{"HOPLINE_API_KEY", "HOPLINE_TEST_MONGO_URL", "HOPLINE_PORT", "HOPLINE_HTTPS_PORT"} // Not the server's.
	known = append(known, inProse(t, "docs/configuration.md", regexp.MustCompile("(?m)^\\| `(HOPLINE_\\w+)`"))...)
	for _, file := range append(manualPages(t), "deploy/systemd/hopline.env", "docker-compose.yml", "Dockerfile") {
		for _, name := range regexp.MustCompile(`HOPLINE_\w+`).FindAllString(projectFile(t, file), -1) {
			assert.Contains(t, known, strings.TrimSuffix(name, "_FILE"), "%s names %s", file, name)
		}
	}
}

func TestTheFilesThatArchitectureNamesExist(t *testing.T) {
	t.Parallel()
	files := inProse(t, "docs/architecture.md", regexp.MustCompile("`([\\w/]+/\\w+\\.\\w+)`"))
	require.NotEmpty(t, files)
	for _, file := range files {
		if top, _, _ := strings.Cut(file, "/"); top != "graph" && top != "server" && top != "docs" {
			file = "internal/" + file
		}
		assert.FileExists(t, "../"+file)
	}
}
