package reputation

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// timestampGrain is how coarse a file system's times may be. A file read sooner than this after
	// a write can be written again without its time changing.
	timestampGrain = 2 * time.Second
	// maxWarnings keeps a file of the wrong kind from flooding the log.
	maxWarnings = 20
)

// listFile is one block list and what it held when it was last read.
type listFile struct {
	path   string
	hosts  []string
	digest [sha256.Size]byte
	// settled describes the file that was read. It is nil while a write could still go unnoticed.
	settled fs.FileInfo
}

func newListFile(path string) (*listFile, error) {
	if !strings.Contains(path, "://") {
		return &listFile{path: path}, nil
	}
	// A feed's URL may hold its key anywhere but in the host.
	name := "given"
	if feed, err := url.Parse(path); err == nil {
		name = "at " + feed.Scheme + "://" + feed.Host
	}
	return nil, fmt.Errorf("the block list %s is a URL, which is not supported yet: save it to a file and give that file's path", name)
}

// refresh reads the file if it may have been written, and reports whether its content is new.
func (f *listFile) refresh(logger *slog.Logger) (bool, error) {
	info, err := os.Stat(f.path)
	if err != nil {
		return false, f.unreadable(err)
	}
	if old := f.settled; old != nil && os.SameFile(old, info) && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return false, nil
	}
	f.settled = nil
	age := time.Since(info.ModTime())
	data, err := os.ReadFile(f.path)
	if err != nil {
		return false, f.unreadable(err)
	}

	digest := sha256.Sum256(data)
	edited := digest != f.digest
	if edited {
		text, err := decode(data)
		if err != nil {
			return false, f.unreadable(err)
		}
		f.hosts, f.digest = parseList(text, logger.With("file", f.path)), digest
	}
	if age > timestampGrain {
		f.settled = info
	}
	return edited, nil
}

func (f *listFile) unreadable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("read the block list %s: %w", f.path, err)
}

// decode returns the text of a file saved as UTF-8 or UTF-16, with or without a byte-order mark.
func decode(data []byte) (string, error) {
	encoding := unicode.UTF8
	// In UTF-16 an ASCII character has a zero byte, and its place gives the byte order.
	switch bytes.IndexByte(data[:min(len(data), 2)], 0) {
	case 0:
		encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	if err != nil {
		return "", fmt.Errorf("decode its text: %w", err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("it is not plain text: unpack it, or save it as UTF-8 with one host a line")
	}
	return string(text), nil
}

func parseList(text string, logger *slog.Logger) []string {
	var hosts []string
	number, skipped := 0, 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		listed, err := parseLine(line)
		for _, host := range listed {
			// The copy lets go of the file's text, most of which is not hosts.
			hosts = append(hosts, strings.Clone(host))
		}
		if err != nil {
			if skipped++; skipped <= maxWarnings {
				logger.Warn("skipped a block list entry", "line", number, "reason", err)
			}
		}
	}
	if skipped > maxWarnings {
		logger.Warn("skipped further block list entries", "lines", skipped-maxWarnings)
	}
	return hosts
}
