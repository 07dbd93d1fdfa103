package cli_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newUncalled(t *testing.T) *shell {
	t.Helper()
	return newShell(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was called", r.URL) }))
}

func TestAMistakeInTheCommandIsNamedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	s := newUncalled(t)
	file := s.write("old.csv", "url\n")
	for cause, words := range map[string][]string{
		"one URL":            {"shorten"},
		"not UTF-8":          {"shorten", "https://example.com/\xe9"},
		"a whole number":     {"shorten", "https://example.com/", "--max-clicks", "many"},
		"--help":             {"shorten", "--colour", "red"},
		"one file":           {"import", file, file},
		"not both":           {"import", file, "--id", "x"},
		"no such file":       {"import", s.path("missing.csv")},
		"is a folder":        {"import", s.dir},
		"update, new-code":   {"import", file, "--conflicts", "merge"},
		"FIELD=COLUMN":       {"import", file, "--map", "url"},
		"the file to import": {"import", file, "--output", s.dir + "/./old.csv"},
		"name the same file": {"import", file, "--output", s.path("a"), "--errors", s.path("a")},
		"cannot write":       {"import", file, "--output", s.path("missing/new.csv")},
		"export --help":      {"export", "links.csv"},
		"unknown flag: --by": {"export", "links", "--by", "day"},
		"in .csv or .jsonl":  {"export", "--output", s.path("links.xlsx")},
	} {
		assert.Empty(t, s.run(words[0], words[1:]...).exits(2, cause))
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"HOPLINE_API_KEY", ""}, {"HOPLINE_API_KEY", "two\nlines"}, {"HOPLINE_API_KEY_FILE", "also"}, {"HOPLINE_BASE_URL", "/shorts"},
	} {
		s := newUncalled(t)
		s.env[c[0]] = c[1]
		s.run("export").exits(2, c[0])
	}
}

func TestAnAnswerThatIsNotTheAPIsIsNeitherFollowedNorBelieved(t *testing.T) {
	t.Parallel()
	for cause, handler := range map[string]http.HandlerFunc{
		"302 Found to /sign-in": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/sign-in", http.StatusFound) },
		"200 OK":                func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"502":                   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"no answer":             func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		s := newShell(t, handler)
		assert.Empty(t, s.run("shorten", "https://example.com/").exits(1, cause, "HOPLINE_BASE_URL"))
		assert.Empty(t, s.run("export").exits(1, cause, "HOPLINE_BASE_URL"))
	}
}

func TestTheServersTextCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	s := newShell(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, `{"code": "INVALID", "detail": "No \u001b[2J column."}`)
	}))
	s.run("export").exits(1, "No \ufffd[2J column.")
}

func TestEveryFlagInTheHelpIsInTheManual(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/commands.md")
	require.NoError(t, err)
	for _, command := range []string{"shorten", "import", "export", "export clicks", "export stats"} {
		flags := regexp.MustCompile(`--[a-z-]+`).FindAllString(newUncalled(t).runLine(command+" --help").exits(0), -1)
		assert.NotEmpty(t, flags)
		for _, flag := range flags {
			assert.Contains(t, string(manual), "`"+flag)
		}
	}
}
