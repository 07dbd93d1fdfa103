// Package dashboard serves the web app, whose source is in ui/, from inside the binary.
//
// It serves files only and needs no store: the app signs in and works through the APIs. A binary
// that was compiled before the app was built shows a page that says how to build it.
package dashboard

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
)

const (
	// Path is where the app is, under the base path.
	Path = "/app/"

	// hashed is the folder in which Vite names each file after its content.
	hashed    = "assets/"
	indexName = "index.html"
	baseTag   = `<base href="%s">`

	// data: and blob: are for QR codes, and for the icons and fonts in GraphiQL's stylesheet. 'self' covers its WebSocket.
	policy = "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)

//go:embed all:built unbuilt
var embedded embed.FS

// Handler answers [Path] and all below it. It is safe for concurrent use.
type Handler struct {
	root  string
	index *file
	files map[string]*file
}

// New returns a handler for the embedded app. basePath is empty, or begins and does not end with a slash.
func New(basePath string) (*Handler, error) { return newHandler(embedded, basePath) }

func newHandler(from fs.FS, basePath string) (*Handler, error) {
	folder := "built/app"
	if _, err := fs.Stat(from, folder+"/"+indexName); errors.Is(err, fs.ErrNotExist) {
		folder = "unbuilt"
	}
	h := &Handler{root: basePath + Path, files: map[string]*file{}}
	err := fs.WalkDir(from, folder, func(path string, entry fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path, folder+"/"); err == nil && !entry.IsDir() && name != indexName && name[0] != '.' {
			h.files[name] = newFile(name, func() ([]byte, error) { return fs.ReadFile(from, path) })
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the dashboard's files: %w", err)
	}

	page, err := fs.ReadFile(from, folder+"/"+indexName)
	if err != nil {
		return nil, fmt.Errorf("read the dashboard's page: %w", err)
	}
	written := fmt.Appendf(nil, baseTag, Path)
	if !bytes.Contains(page, written) {
		return nil, fmt.Errorf("the dashboard's %s lacks %s, by which it finds its files", indexName, written)
	}
	location := url.URL{Path: h.root}
	page = bytes.Replace(page, written, fmt.Appendf(nil, baseTag, html.EscapeString(location.String())), 1)
	h.index = newFile(indexName, func() ([]byte, error) { return page, nil })
	return h, nil
}

// Has reports whether a path, without the base path, is the dashboard's.
func Has(path string) bool { return path == Path[:len(Path)-1] || strings.HasPrefix(path, Path) }

// ServeHTTP gives the page for any path that is no file, since the app has its own routes.
// A path outside the app is redirected to it.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-store")

	switch name, inside := strings.CutPrefix(r.URL.Path, h.root); {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "The dashboard takes only GET and HEAD.", http.StatusMethodNotAllowed)
	case !inside:
		to := url.URL{Path: h.root, RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, to.String(), http.StatusFound)
	case h.files[name] != nil:
		h.files[name].serve(w, r)
	case strings.HasPrefix(name, hashed):
		// A tab from before an upgrade asks for these, and must not take the page for a script.
		http.Error(w, "The dashboard has no such file. Reload the page.", http.StatusNotFound)
	default:
		h.index.serve(w, r)
	}
}
