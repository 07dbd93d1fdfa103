package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// stdio is the file name that means standard input or output.
const stdio = "-"

// An output is where a download goes. A file is written under a temporary name and renamed when
// complete, so a failure leaves the earlier file. A nil output means that none was asked for.
type output struct {
	io.Writer
	file *os.File
	// target is the name that file is to take. It is empty for a pipe or device.
	target string
}

// openOutput is called before any request, so that a bad path fails the command while nothing has changed.
func openOutput(path string, console Console) (*output, error) {
	switch path {
	case "":
		return nil, nil
	case stdio:
		return &output{Writer: console.Out}, nil
	}
	out := &output{target: path}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		out.target = ""
		out.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	} else {
		if linked, err := filepath.EvalSymlinks(path); err == nil {
			out.target = linked
		}
		// Only its owner can read it, which suits a file that may hold password hashes.
		out.file, err = os.CreateTemp(filepath.Dir(out.target), ".hopline-*.part")
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, usage("cannot write %s: %v", path, err)
	}
	out.Writer = out.file
	return out, nil
}

// fetch fills the output from the API's path.
func (o *output) fetch(ctx context.Context, server *client, path string) error {
	if o == nil {
		return nil
	}
	if err := server.download(ctx, path, o); err != nil || o.target == "" {
		return err
	}
	err := errors.Join(o.file.Sync(), o.file.Close())
	if err == nil {
		err = os.Rename(o.file.Name(), o.target)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", o.target, err)
	}
	o.file = nil
	return nil
}

// discard removes a file that was not finished.
func (o *output) discard() {
	if o == nil || o.file == nil {
		return
	}
	_ = o.file.Close()
	if o.target != "" {
		_ = os.Remove(o.file.Name())
	}
}

// sameFile reports whether writing to one name would overwrite the other.
func sameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	if errFirst == nil && errSecond == nil {
		return os.SameFile(first, second) && first.Mode().IsRegular()
	}
	return filepath.Clean(a) == filepath.Clean(b)
}
