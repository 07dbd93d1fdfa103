package signon

import (
	"html/template"
	"net/http"

	"hopline/internal/platform/fault"
)

// refusalPage is served from here, since a message that went to the dashboard in its URL could be anybody's text.
var refusalPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Single sign-on did not work</title>
<main style="max-width: 30rem; margin: 15vh auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere">
<h1 style="font-size: 1.5rem">Single sign-on did not work</h1>
<p>{{.Message}}</p>
<p><a href="{{.Base}}/app/">Back to Hopline</a></p>
</main>
</html>
`))

func (h *Handler) refuse(w http.ResponseWriter, status int, cause *fault.Error) {
	header := w.Header()
	keepPrivate(header)
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src-attr 'unsafe-inline'; frame-ancestors 'none'")
	w.WriteHeader(status)
	_ = refusalPage.Execute(w, map[string]string{"Message": cause.Message, "Base": h.Base.Path}) // It fails only if the browser has gone.
}

// keepPrivate keeps an answer out of caches, and the code in its address out of the next request.
func keepPrivate(header http.Header) {
	header.Set("Cache-Control", "private, no-store")
	header.Set("Referrer-Policy", "no-referrer")
}
