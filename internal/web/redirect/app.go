package redirect

import (
	_ "embed" // The script is part of the binary.
	"html/template"
	"net/http"
)

// appScriptFile tries to open the app, and goes on to the web page unless the visitor leaves or
// acts first. It reads both addresses from the page's links, so its text never changes and the
// Content-Security-Policy can allow it by hash.
//

//go:embed app.js
var appScriptFile string

var appScript = newInline(appScriptFile)

// appLinks are the two links on the page that opens an app.
type appLinks struct {
	App, Web template.URL
	Script   template.JS
}

// appPage replaces a redirect to an app's scheme, which would end in a browser error on a phone
// without the app. The addresses are marked as safe, or the template would blank them. Package routing
// has already refused every scheme that a browser would execute.
func appPage(app, web string) page {
	return render(http.StatusOK, pageData{
		Label: "App link",
		Title: "Opening the app",
		Text:  []string{"If the app is not on this device, you can go on in the browser."},
		App:   &appLinks{App: template.URL(app), Web: template.URL(web), Script: template.JS(appScript.text)},
	})
}
