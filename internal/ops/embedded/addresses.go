package embedded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hopline/internal/ops/embedded/filelock"
)

// ErrNotRunning is returned by [Find] when no live process has the folder's stores ready.
var ErrNotRunning = errors.New("no process is running this data folder's MongoDB and Redis")

// Addresses holds the stores' URLs, with their passwords. A store that was not started has none.
// MongoURL names no database.
type Addresses struct {
	MongoURL string `json:"mongoUrl,omitempty"`
	RedisURL string `json:"redisUrl,omitempty"`
}

// Find returns the addresses of the stores that are running in the data folder dir.
func Find(dir string) (Addresses, error) {
	file, err := os.Open(addressesPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return Addresses{}, ErrNotRunning
	}
	if err != nil {
		return Addresses{}, fmt.Errorf("find the local stores: %w", err)
	}
	defer file.Close()

	live, err := filelock.Held(file)
	if err != nil {
		return Addresses{}, fmt.Errorf("find the local stores: %w", err)
	}
	if !live {
		return Addresses{}, ErrNotRunning
	}
	var addresses Addresses
	if err := json.NewDecoder(file).Decode(&addresses); err != nil {
		return Addresses{}, fmt.Errorf("read %s: %w", file.Name(), err)
	}
	return addresses, nil
}

// publish writes the addresses for [Find]. It returns their file, locked, which is how Find
// tells it from one left by kill -9.
func publish(dir string, addresses Addresses) (*os.File, error) {
	if err := writeJSON(addressesPath(dir), addresses); err != nil {
		return nil, err
	}
	file, err := filelock.Open(addressesPath(dir))
	if err != nil {
		return nil, err
	}
	// Only a Find can have this new file locked, and only for an instant.
	if err := filelock.Wait(context.Background(), file, func() error { return nil }); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func unpublish(published *os.File) error {
	err := os.Remove(published.Name())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, filelock.Release(published))
}

func addressesPath(dir string) string { return filepath.Join(storesDir(dir), "addresses.json") }
