package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stamp holds the digest of the sources that were built. It lies in the output, and so goes when that does.
const stamp = built + "/app/.sources"

// notSources are the paths in ui that do not go into a build, or that a build writes.
var notSources = []string{"node_modules", "tests", "bench", "test-results", "playwright-report", "src/api/operations.ts"}

// buildIfStale compares content, since a checkout changes times and a deleted file has none.
func buildIfStale(root string, build func() error) error {
	digest, err := digestSources(os.DirFS(root))
	if err != nil {
		return fmt.Errorf("read the sources: %w", err)
	}
	path := filepath.Join(root, stamp)
	if last, err := os.ReadFile(path); err == nil && bytes.Equal(last, digest) {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if err := build(); err != nil {
		return err
	}
	return os.WriteFile(path, digest, 0o644)
}

func digestSources(repository fs.FS) ([]byte, error) {
	sum := sha256.New()
	for _, root := range []string{schema, ui} {
		err := fs.WalkDir(repository, root, func(path string, entry fs.DirEntry, err error) error {
			skipped := slices.Contains(notSources, strings.TrimPrefix(path, ui+"/"))
			switch {
			case err != nil:
				return err
			case skipped && entry.IsDir():
				return fs.SkipDir
			case skipped || !entry.Type().IsRegular():
				return nil
			}
			content, err := fs.ReadFile(repository, path)
			fmt.Fprintf(sum, "%q %x\n", path, sha256.Sum256(content))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return fmt.Appendf(nil, "%x\n", sum.Sum(nil)), nil
}
