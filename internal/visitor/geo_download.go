package visitor

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// MaxGeoBytes caps a downloaded database, packed or not.
const MaxGeoBytes = 1 << 30

// download gives the file its name only once it is whole and verified.
func (u *GeoUpdater) download(ctx context.Context) error {
	now := u.Now().UTC()
	response, err := u.Client.Get(ctx, strings.NewReplacer("{year}", now.Format("2006"), "{month}", now.Format("01")).Replace(u.URL))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %d", response.StatusCode)
	}

	dir := filepath.Dir(u.Path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "*.part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(unpack(file, response.Body), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := verify(ctx, file.Name()); err != nil {
		return err
	}
	// The file's time is the record of when the next download is due.
	if err := os.Chtimes(file.Name(), now, now); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), u.Path); err != nil {
		return err
	}
	u.removeStale(dir)
	return nil
}

// removeStale removes files left by an earlier URL or a killed process. It keeps recent ones, which
// may be another process's download.
func (u *GeoUpdater) removeStale(dir string) {
	entries, _ := os.ReadDir(dir) // What stays is only wasted space.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		ours := filepath.Ext(path) == ".part" || filepath.Ext(path) == ".mmdb" && len(path) == len(u.Path)
		if info, err := entry.Info(); err == nil && ours && path != u.Path && u.Now().Sub(info.ModTime()) > time.Hour {
			_ = os.Remove(path)
		}
	}
}

// unpack copies a database that is plain, gzipped, or in a tar archive.
func unpack(to io.Writer, body io.Reader) error {
	stream := bufio.NewReader(body)
	// A stream that is too short for Peek fails later, with a better message.
	if magic, _ := stream.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(stream)
		if err != nil {
			return fmt.Errorf("unzip it: %w", err)
		}
		stream = bufio.NewReader(unzipped)
	}
	header, _ := stream.Peek(262)
	capped := &io.LimitedReader{R: stream, N: MaxGeoBytes}
	var content io.Reader = capped
	if len(header) == 262 && string(header[257:]) == "ustar" {
		archive := tar.NewReader(capped)
		for {
			entry, err := archive.Next()
			if err != nil {
				return fmt.Errorf("find an .mmdb file in the archive: %w", err)
			}
			if name := filepath.Base(entry.Name); filepath.Ext(name) == ".mmdb" && name[0] != '.' {
				break
			}
		}
		content = archive
	}
	_, err := io.Copy(to, content)
	if err == nil {
		// gzip compares its checksum only at the very end.
		_, err = io.Copy(io.Discard, capped)
	}
	if capped.N == 0 {
		return errors.New("it unpacks to more than 1 GB")
	}
	return err
}

// verify walks the database's whole search tree. The library's own check is not used, because it
// also refuses usable files for their metadata, such as a missing description.
func verify(ctx context.Context, path string) error {
	geo, err := OpenGeo(path)
	if err != nil {
		return fmt.Errorf("it is not an .mmdb file, or is cut short: %w", errors.Unwrap(err))
	}
	defer geo.Close()
	for network := range geo.reader.Networks() {
		if err := network.Err(); err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if !geo.hasCountries() {
		return errNoPlaces
	}
	return nil
}
