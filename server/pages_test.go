package main

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/dev/testenv"
)

const (
	crawler = "Twitterbot/1.0"
	// markup would end an attribute, a title or a script, and then add an element.
	markup = `"'></title></script><marquee onstart=alert(1)>`
)

// assertSafePage checks an HTML page's policy, and that [markup] did not become an element.
func assertSafePage(t *testing.T, got page, status int) {
	t.Helper()
	assert.Equal(t, status, got.status)
	assert.Contains(t, got.header.Get("Content-Type"), "text/html")
	policy := got.header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "default-src 'none'")
	assert.Contains(t, policy, "frame-ancestors 'none'")
	assert.NotContains(t, policy, "unsafe-")
	assert.NotContains(t, got.body, "<marquee")
}

func (c *client) unlock(code, password string) page {
	c.t.Helper()
	return c.request(http.MethodPost, "/"+code, []byte(url.Values{"password": {password}}.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

// scan returns the text of the QR code at a path.
func (c *client) scan(path string) string {
	c.t.Helper()
	got := c.get(path)
	require.Equal(c.t, http.StatusOK, got.status, path)
	picture, err := png.Decode(strings.NewReader(got.body))
	require.NoError(c.t, err, path)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	require.NoError(c.t, err, path)
	// The code holds a random port, and the search for a code in a photograph misses a few such.
	read, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	require.NoError(c.t, err, path)
	return read.GetText()
}

func TestMarkupShowsAsTextOnEveryPage(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	create := func(alias string, input vars) string {
		input["alias"], input["url"], input["title"] = alias, "https://example.com/?q="+markup, markup
		input["card"] = vars{"title": markup, "description": markup, "imageUrl": "https://example.com/card.png?" + markup}
		return s.mustCreate(input).ID
	}
	plain := create("plain", vars{})
	create("locked", vars{"password": goodPassword})
	create("capped", vars{"maxClicks": 5})
	create("opener", vars{"deepLinks": vars{"ios": "shop://item?" + markup}})
	require.Empty(t, s.update(create("ended", vars{}), vars{"disabled": true}).UserErrors)
	s.must(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: %q)`, create("blocked", vars{}), markup))
	bundlePage := s.createBundle(vars{"name": markup, "description": markup, "public": true, "linkIds": []string{plain}}).path(s)

	for name, c := range map[string]struct {
		page
		want    int
		showsIt bool
	}{
		"card":           {s.get("/plain", "User-Agent", crawler), http.StatusOK, true},
		"bundle":         {s.get(bundlePage), http.StatusOK, true},
		"preview":        {s.get("/plain+"), http.StatusOK, true},
		"report":         {s.get("/-/report?link=" + url.QueryEscape(markup)), http.StatusOK, true},
		"password":       {s.get("/locked?" + url.QueryEscape(markup)), http.StatusOK, false},
		"wrong password": {s.unlock("locked", markup), http.StatusForbidden, false},
		"continue":       {s.get("/capped", "Sec-Purpose", "prefetch"), http.StatusOK, false},
		"app":            {s.get("/opener", "User-Agent", iPhone), http.StatusOK, false},
		"gone":           {s.get("/ended"), http.StatusGone, false},
		"warning":        {s.get("/blocked"), http.StatusForbidden, false},
		"not found":      {s.get("/" + url.PathEscape(markup)), http.StatusNotFound, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertSafePage(t, c.page, c.want)
			if c.showsIt {
				assert.Contains(t, html.UnescapeString(c.body), "</title></script><marquee")
			}
		})
	}
}

func TestAProtectedDestinationIsShownOnlyForItsPassword(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(behindProxy)
	const secret = "https://hidden.example/plans"
	created := s.mustCreate(vars{"url": secret, "alias": "plans", "password": goodPassword, "card": vars{"title": "Plans"}})

	for name, got := range map[string]page{
		"form": s.get("/plans"), "HEAD": s.request(http.MethodHead, "/plans", nil), "preview": s.get("/plans+"),
		"card": s.get("/plans", "User-Agent", crawler), "SVG": s.get("/qr/plans?format=svg"), "no password": s.unlock("plans", ""),
	} {
		assert.Equal(t, http.StatusOK, got.status, name)
		assert.NotContains(t, fmt.Sprint(got.header, got.body), "hidden.example", name)
	}
	assert.Equal(t, created.ShortURL+"?qr=1", s.scan("/qr/plans"))

	guesser := s.from("192.0.2.1")
	for range 10 {
		assert.Equal(t, http.StatusForbidden, guesser.unlock("plans", "guess").status)
	}
	assertSafePage(t, guesser.unlock("plans", goodPassword), http.StatusTooManyRequests)

	opened := s.from("192.0.2.2").unlock("plans", goodPassword)
	assert.Equal(t, http.StatusSeeOther, opened.status)
	assert.Equal(t, secret, opened.header.Get("Location"))
	counted := s.awaitVisits("plans", 1)
	assert.Equal(t, []int{1, 0}, []int{counted.Clicks, counted.BotClicks})

	require.Empty(t, s.update(created.ID, vars{"password": nil}).UserErrors)
	assert.Equal(t, secret, s.location("plans"))
}

func TestACrawlerGetsTheCardAndAPersonThePreviewOrTheDestination(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	created := s.mustCreate(vars{"url": "https://example.com/sale", "alias": "sale", "card": vars{
		"title": "Spring sale", "description": "Until Sunday", "imageUrl": "https://example.com/card.png",
	}})
	assert.Equal(t, created.URL, s.location("sale"))
	card := s.get("/sale", "User-Agent", crawler).body
	for property, content := range map[string]string{"title": "Spring sale", "description": "Until Sunday", "image": "https://example.com/card.png"} {
		assert.Contains(t, card, fmt.Sprintf(`property="og:%s" content=%q`, property, content))
	}
	preview := s.get("/sale+").body
	for _, part := range []string{created.URL, "/qr/sale", "/-/report"} {
		assert.Contains(t, preview, part)
	}
}

func TestTheWorkerFetchesATitleOnRequest(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	site := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		_, _ = w.Write([]byte("<title>Caf\xe9 &amp; bar</title>"))
	})
	s.mustCreate(vars{"url": site, "alias": "asked", "fetchTitle": true})
	s.mustCreate(vars{"url": site, "alias": "unasked"})
	title := func(code string) string {
		return ask[struct{ Title string }](s.client, `query($code: String) { it: link(code: $code) { title } }`, vars{"code": code}).Title
	}
	assert.Empty(t, title("asked"))

	in.worker("--allow-private-egress")
	testenv.Eventually(t, "the title is fetched", func() bool { return title("asked") != "" })
	assert.Equal(t, "Café & bar", title("asked"))
	assert.Empty(t, title("unasked"))
}

func TestQRCodesLeadToTheShortURLAndScansShowApart(t *testing.T) {
	t.Parallel()
	logo := image.NewRGBA(image.Rect(0, 0, 32, 32))
	draw.Draw(logo, logo.Bounds(), image.NewUniform(color.RGBA{R: 200, A: 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, logo))
	path := filepath.Join(t.TempDir(), "logo.png")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))

	s := migrated(t).server("--qr-logo", path)
	created := s.mustCreate(vars{"url": "https://example.com/menu", "alias": "menu", "forwardQuery": true})
	for _, style := range []string{"", "size=600", "fg=003366&bg=ffffee", "ec=L", "ec=H", "logo=true"} {
		assert.Equal(t, created.ShortURL+"?qr=1", s.scan("/qr/menu?"+style))
	}
	svg := s.get("/qr/menu?format=svg")
	assert.Contains(t, svg.header.Get("Content-Type"), "image/svg+xml")
	assert.Contains(t, svg.header.Get("Cache-Control"), "public")
	assert.Equal(t, http.StatusNotModified, s.get("/qr/menu?format=svg", "If-None-Match", svg.header.Get("ETag")).status)
	assert.Equal(t, http.StatusBadRequest, s.get("/qr/menu?fg=eeeeee").status)
	assert.Equal(t, http.StatusNotFound, s.get("/qr/unknown").status)

	for _, visit := range []string{"menu?qr=1", "menu?qr=1", "menu"} {
		assert.Equal(t, created.URL, s.location(visit))
	}
	s.awaitVisits("menu", 3)
	type counts struct{ Clicks, Scans int }
	assert.Equal(t, counts{3, 2}, ask[struct{ Stats counts }](s.client, `{ it: link(code: "menu") { stats { clicks scans } } }`, nil).Stats)
}

func TestALogoThatIsNoImageStopsTheStart(t *testing.T) {
	t.Parallel()
	opts, _ := migrated(t).options(config.Server, []string{"--qr-logo=main.go"})
	_, err := app.NewServer(opts)
	assert.ErrorContains(t, err, "HOPLINE_QR_LOGO")
}
