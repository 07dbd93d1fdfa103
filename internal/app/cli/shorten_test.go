package cli_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShortenPrintsTheShortURLAlone(t *testing.T) {
	t.Parallel()
	s := newInstallation(t)
	got := s.run("shorten", "--alias", "spring", "https://example.com/?a=1&b=2", "--tag", "a", "--tag=b", "--expires-in-days", "1")
	assert.Equal(t, "https://go.example/spring\n", got.exits(0))
	assert.Empty(t, got.err)
	assert.Contains(t, s.run("export", "--tag", "b").exits(0), "2030-02-01T12:00:00Z")

	first := s.run("shorten", "https://example.com/?c=1&d=2").exits(0)
	assert.Contains(t, s.run("shorten", "--reuse", "--json", "--", "https://example.com/?c=1&d=2").exits(0), `"short_url":"`+strings.TrimSpace(first)+`"`)

	s.run("shorten", "ftp://example.com/", "--max-clicks", "0").exits(1, "http", "1 or more", "--max-clicks N")
	s.env["HOPLINE_API_KEY"] = "wrong"
	s.run("shorten", "https://example.com/").exits(1, "The key is wrong.", "HOPLINE_API_KEY")
	s.env["HOPLINE_API_KEY"], s.env["HOPLINE_API_KEY_FILE"] = "", s.write("key", "\ufeffowner\r\n")
	s.run("shorten", "https://example.com/").exits(0)
	for _, key := range []string{"own\xe9r", "\ufeffown\xe9r", "o\x00w\x00", "\xff\xfeo\x00\x00\xd8"} {
		s.env["HOPLINE_API_KEY_FILE"] = s.write("key", key)
		s.run("shorten", "https://example.com/").exits(2, "HOPLINE_API_KEY_FILE", "save it as UTF-8")
	}
}

// losingFirst drops the first answer to a path that ends so, after the work is done.
func losingFirst(suffix string) func(http.Handler) http.Handler {
	var lost atomic.Bool
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, suffix) && !lost.Swap(true) {
				next.ServeHTTP(httptest.NewRecorder(), r)
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func TestALostAnswerMakesOneLink(t *testing.T) {
	t.Parallel()
	s := newInstallation(t, losingFirst("/v1/links"))
	short := s.run("shorten", "https://example.com/").exits(0)
	all := s.run("export", "--format", "jsonl").exits(0)
	assert.Equal(t, 1, strings.Count(all, "\n"))
	assert.Contains(t, all, strings.TrimSpace(short))
}
