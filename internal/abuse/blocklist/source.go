package blocklist

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Client makes the requests for feeds. Its errors must not quote a URL.
type Client interface {
	Do(*http.Request) (*http.Response, error)
}

// source is a file or a feed from the settings.
type source struct {
	// location is a path or a URL. A URL is never stored or logged, since any part but its host may hold an API key.
	location string
	id, name string
	remote   bool
}

func newSource(location string) (source, error) {
	digest := sha256.Sum256([]byte(location))
	s := source{location: location, id: hex.EncodeToString(digest[:8]), remote: strings.Contains(location, "://")}
	if s.remote {
		feed, err := url.Parse(location)
		if err != nil || feed.Hostname() == "" || feed.Scheme != "http" && feed.Scheme != "https" {
			return source{}, errors.New("a block list's URL is not valid: write it like https://example.com/hosts.txt")
		}
		s.name = strings.ToLower(feed.Hostname())
		return s, nil
	}
	if s.name = filepath.Base(location); s.name == AdminSource {
		s.name = "./" + s.name
	}
	file, err := openFile(location)
	if err != nil {
		return source{}, fmt.Errorf("read the block list %s: %w", location, err)
	}
	return s, file.Close()
}

// label names the source in the log.
func (s source) label() string {
	if s.remote {
		return s.name
	}
	return s.location
}

func openFile(path string) (*os.File, error) {
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	} else if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.Join(errors.New("is a directory"), file.Close())
	}
	return file, nil
}

// copyTo writes the source's content to w, and fails unless that is all of it.
func (s source) copyTo(ctx context.Context, w io.Writer, client Client) error {
	if s.remote {
		return s.download(ctx, w, client)
	}
	file, err := openFile(s.location)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	size, err := copyBounded(w, file)
	if err != nil {
		return err
	}
	if after, err := file.Stat(); err != nil || size != after.Size() || !after.ModTime().Equal(before.ModTime()) {
		return errors.Join(errors.New("it was being written"), err)
	}
	return nil
}

func (s source) download(ctx context.Context, w io.Writer, client Client) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.location, nil)
	if err != nil {
		return errors.New("its URL is not valid")
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	var ends lastByteWriter
	if _, err := copyBounded(io.MultiWriter(w, &ends), response.Body); err != nil {
		return fmt.Errorf("the download stopped: %w", err)
	}
	// If the reply has no length and is not chunked, an unfinished last line is the only sign that it was cut short.
	unframed := response.ProtoMajor == 1 && response.ContentLength < 0 && len(response.TransferEncoding) == 0 && !response.Uncompressed
	if unframed && ends.midLine() {
		return errors.New("the download stopped in the middle of a line")
	}
	return nil
}

func copyBounded(w io.Writer, r io.Reader) (int64, error) {
	size, err := io.Copy(w, io.LimitReader(r, maxTextBytes+1))
	if size > maxTextBytes {
		return size, errTooLarge
	}
	return size, err
}

// lastByteWriter remembers the last byte of a download, to detect an unfinished last line.
type lastByteWriter struct {
	last byte
	// binary is set by a zero byte, which means UTF-16 or an archive. The last byte of those proves nothing.
	binary bool
}

func (e *lastByteWriter) Write(data []byte) (int, error) {
	for _, e.last = range data {
		e.binary = e.binary || e.last == 0
	}
	return len(data), nil
}

func (e *lastByteWriter) midLine() bool {
	return !e.binary && e.last != 0 && e.last != '\n' && e.last != '\r'
}
