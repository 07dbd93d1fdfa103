package embedded

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"hopline/internal/ops/embedded/child"
)

// endpoint is a store's port and password. It is kept from run to run, so that a separate worker
// reconnects by itself.
type endpoint struct {
	Port     int    `json:"port"`
	Password string `json:"password"`
}

// chooseEndpoint returns the endpoint that a store last had, with a new port if that one is taken.
// A lost or damaged record does no harm, since every start sets the store's password.
func chooseEndpoint(spec child.Spec, logger *slog.Logger) (endpoint, error) {
	path := filepath.Join(spec.Dir, "endpoint.json")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return endpoint{}, err
	}
	var at endpoint
	if json.Unmarshal(text, &at) != nil || at.Port <= 0 || at.Password == "" {
		at = endpoint{Password: rand.Text()}
	} else if child.PortIsFree(at.Port) {
		return at, nil
	}

	taken := at.Port
	if at.Port, err = child.FreePort(); err != nil {
		return endpoint{}, err
	}
	if taken != 0 {
		logger.Warn("a local store's port is taken, so it moves, which can take 30 s; restart any separate worker",
			"store", spec.Name, "from", taken, "to", at.Port)
	}
	return at, writeJSON(path, at)
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return writePrivate(path, string(text)+"\n")
}

// writePrivate replaces a file with one that only the user can read. A crash leaves the old text
// or the new.
func writePrivate(path, text string) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
