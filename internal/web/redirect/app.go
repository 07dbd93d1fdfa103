package redirect

import (
	_ "embed" // The script is part of the binary.
	"html/template"
	"net/http"
)

// appScriptFile tries the app, and goes on to the web page unless the visitor leaves or acts first.
// It reads both addresses from the page's links, so it never changes and a policy can name its hash.
//
//go:embed app.js
var appScriptFile string

var appScript = newInline(appScriptFile)

// appLinks are the two ways on from the page that opens an app.
type appLinks struct {
	App    template.URL
	Web    string
	Script template.JS
}

// appPage stands in for a redirect to an app's scheme, which would end in a browser's error on a
// phone without the app. The template would blank such an address; routing has refused every
// scheme that a browser would run.
func appPage(app, web string) page {
	return render(http.StatusOK, wording{
		Label: "App link",
		Title: "Opening the app",
		Text:  []string{"If the app is not on this device, you can go on in the browser."},
		App:   &appLinks{App: template.URL(app), Web: web, Script: template.JS(appScript.text)},
	})
}
