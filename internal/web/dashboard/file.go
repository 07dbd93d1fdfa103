package dashboard

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// file is read and compressed when it is first asked for, so a server that nobody signs in to pays nothing.
type file struct {
	contentType, cacheControl string
	load                      func() (encodings, error)
}

type encodings struct {
	// gzipped is nil if it would be no smaller.
	plain, gzipped []byte
	etag           string
}

func newFile(name string, read func() ([]byte, error)) *file {
	f := &file{contentType: cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"), cacheControl: "no-cache"}
	if strings.HasPrefix(name, hashed) {
		f.cacheControl = "public, max-age=31536000, immutable"
	}
	f.load = sync.OnceValues(func() (encodings, error) {
		plain, err := read()
		return encode(plain), err
	})
	return f
}

func encode(plain []byte) encodings {
	sum := sha256.Sum256(plain)
	e := encodings{plain: plain, etag: fmt.Sprintf(`W/"%x"`, sum[:12])}
	var packed bytes.Buffer
	// The level is a valid one, and a buffer takes every write.
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = packer.Write(plain)
	_ = packer.Close()
	if packed.Len() < len(plain) {
		e.gzipped = packed.Bytes()
	}
	return e
}

func (f *file) serve(w http.ResponseWriter, r *http.Request) {
	e, err := f.load()
	if err != nil {
		http.Error(w, "The file could not be read.", http.StatusInternalServerError)
		return
	}
	header, body := w.Header(), e.plain
	header.Set("Content-Type", f.contentType)
	header.Set("Cache-Control", f.cacheControl)
	header.Set("ETag", e.etag)
	header.Set("Vary", "Accept-Encoding")
	if e.gzipped != nil && acceptsGzip(r) && r.Header.Get("Range") == "" {
		body = e.gzipped
		header.Set("Content-Encoding", "gzip")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

func acceptsGzip(r *http.Request) bool {
	for entry := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if coding, parameters, err := mime.ParseMediaType(entry); err == nil && coding == "gzip" {
			weight, err := strconv.ParseFloat(cmp.Or(parameters["q"], "1"), 64)
			return err == nil && weight > 0
		}
	}
	return false
}
