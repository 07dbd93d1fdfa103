package title

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/egress"
)

func TestTheTitleOfAPage(t *testing.T) {
	t.Parallel()
	padding := "<!--" + strings.Repeat("x", 2000) + "-->"
	for name, c := range map[string]struct{ contentType, page, want string }{
		"has entities":               {"text/html", "<TITLE> Fish &amp; <b>chips</b> </TITLE>", "Fish & <b>chips</b>"},
		"has a charset in a header":  {"text/html; charset=Shift_JIS", "<title>\x93\xfa\x96\x7b</title>", "日本"},
		"has a charset in a tag":     {"text/html", "<meta charset=windows-1251><title>\xc4\xe0</title>", "Да"},
		"is undeclared UTF-8":        {"text/html", padding + "<title>Café</title>", "Café"},
		"is undeclared Latin":        {"text/html", padding + "<title>Caf\xe9</title>", ""},
		"is undeclared Cyrillic":     {"text/html", "<title>\xc4\xe0</title>", ""},
		"is not as declared":         {"text/html; charset=utf-8", "<title>Caf\xe9</title>", ""},
		"has bad bytes elsewhere":    {"text/html", "<title>Café</title><p>\xe9</p>", "Café"},
		"has a late charset":         {"text/html", padding + `<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">` + "<title>Caf\xe9</title>", "Café"},
		"has a byte order mark":      {"text/html; charset=windows-1252", "\ufeff<title>Café</title>", "Café"},
		"claims UTF-16 in a tag":     {"text/html", "<meta charset=utf-16><title>Café</title>", "Café"},
		"follows false ones":         {"text/html", "<script>'<title>a</title>'</script><svg><title>b</title></svg><title>c</title>", "c"},
		"is only in Open Graph":      {"text/html", `<title></title><meta property="og:title" content="Card"/>`, "Card"},
		"begins a page past the cap": {"text/html", "<title>Big</title>" + strings.Repeat(padding, 1000), "Big"},
		"lies past the cap":          {"text/html", strings.Repeat(padding, 1000) + "<title>Late</title>", ""},
		"is never closed":            {"text/html", "<title>Open<p>text", ""},
		"is not in HTML":             {"application/pdf", "<title>Paper</title>", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.contentType)
				_, _ = io.WriteString(w, c.page)
			}))
			defer site.Close()
			title, err := fetchTitle(t.Context(), egress.New(egress.Options{AllowPrivate: true}), site.URL)
			assert.Equal(t, c.want, title)
			assert.Equal(t, c.want == "", err != nil, "error: %v", err)
		})
	}
}
