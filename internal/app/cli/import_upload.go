package cli

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// uploadFile streams a file, or standard input, to the server.
func uploadFile(ctx context.Context, server *client, console Console, path, encoding string) (*importState, error) {
	if path == stdio {
		return upload(ctx, server, "standard input", encoding, console.In, 0)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, usage("%v", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	name := strings.ToValidUTF8(filepath.Base(path), "_")
	switch {
	case info.IsDir():
		return nil, usage("%s is a folder; name one file", path)
	case !info.Mode().IsRegular():
		return upload(ctx, server, name, encoding, file, 0)
	}
	// Sending again is safe: at worst it leaves an import that is never started.
	var made *importState
	err = server.retry(ctx, shortRetryLimit, func() (err error) {
		made, err = upload(ctx, server, name, encoding, io.NewSectionReader(file, 0, info.Size()), info.Size())
		return err
	})
	return made, err
}

// upload sends the file once. A length of zero means that the length is unknown.
func upload(ctx context.Context, server *client, name, encoding string, file io.Reader, length int64) (*importState, error) {
	body := &progressReader{Reader: file, total: length, bar: &progressBar{console: server.console}}
	defer body.bar.end()
	query := url.Values{"file_name": {name}}
	if encoding != "" {
		query.Set("encoding", encoding)
	}
	request, err := server.request(ctx, http.MethodPost, "/imports?"+query.Encode(), body)
	if err != nil {
		return nil, err
	}
	request.ContentLength = length
	request.Header.Set("Content-Type", "application/octet-stream")
	// A wrong key or too large a file is then refused before the file is sent.
	request.Header.Set("Expect", "100-continue")
	made := &importState{}
	return made, server.sendForJSON(request, made)
}

type progressReader struct {
	io.Reader
	done, total int64
	bar         *progressBar
}

func (m *progressReader) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.done += int64(n)
	m.bar.show("Uploading", m.done, m.total, size(m.done))
	return n, err
}
