// Package program finds mongod, redis-server and node, and installs them if it must.
//
// A program on PATH is used if its version serves. Otherwise a pinned version from conda-forge is
// kept in the user's cache folder. Any number of processes may install at once, and an install
// that was interrupted is begun again.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"regexp"
)

// PinnedMongoSeries is the release series of the mongod that [Mongo] installs.
const PinnedMongoSeries = "8.0"

var (
	mongod      = kind{name: "mongod", pkg: "mongodb", pinned: PinnedMongoSeries + ".23", oldestMajor: 8}
	redisServer = kind{name: "redis-server", pkg: "redis-server", pinned: "8.8.0", oldestMajor: 7}
	node        = kind{name: "node", pkg: "nodejs", pinned: "24.16.0", oldestMajor: 20, oldestMinor: 19}

	// versionPattern reads "db version v8.0.23", "Redis server v=8.8.0" and "v24.16.0".
	versionPattern = regexp.MustCompile(`\bv=?(\d+\.\d+)\.\d+`)
)

// Program is a program that runs on this machine.
type Program struct {
	Path string
	// Series is the major and minor version, such as "8.0".
	Series string
}

// kind is a program, and the conda-forge package that has it.
type kind struct {
	name        string
	pkg         string
	pinned      string
	oldestMajor int
	oldestMinor int
}

// Mongo returns a mongod of version 8.0 or later. If series is not empty it returns one of that
// series only: another may refuse that series' files, or change them so that there is no way back.
func Mongo(ctx context.Context, series string, logger *slog.Logger) (Program, error) {
	found, err := mongod.onPath(ctx)
	if err == nil && series != "" && found.Series != series {
		err = fmt.Errorf("%s is version %s", found.Path, found.Series)
		logger.Info("not using the mongod on PATH: the data was written by another version",
			"path", found.Path, "version", found.Series, "data_version", series)
	}
	switch {
	case err == nil:
		return found, nil
	case series != "" && series != PinnedMongoSeries:
		return Program{}, fmt.Errorf("the data was written by MongoDB %s, but %w: put a mongod %[1]s first on PATH", series, err)
	default:
		return mongod.installed(ctx, err, logger)
	}
}

// Redis returns a redis-server of version 7 or later.
func Redis(ctx context.Context, logger *slog.Logger) (Program, error) {
	found, err := redisServer.onPath(ctx)
	if err != nil {
		return redisServer.installed(ctx, err, logger)
	}
	return found, nil
}

// Node returns a Node.js on which the dashboard's tools run. Unless it is the one on PATH, its npm is beside it.
func Node(ctx context.Context, logger *slog.Logger) (Program, error) {
	found, err := node.onPath(ctx)
	if err == nil {
		// Vite and ESLint take the long-term series, each from the release that can require() an ES module.
		if !found.before(21, 0) && found.before(22, 13) || !found.before(23, 0) && found.before(24, 0) {
			err = fmt.Errorf("%s is version %s, and 20.19, 22.13, 24 or a later one of their series is needed", found.Path, found.Series)
		} else if _, err = exec.LookPath("npm"); err != nil {
			err = errors.New("npm is not on PATH")
		}
	}
	if err != nil {
		return node.installed(ctx, err, logger)
	}
	return found, nil
}

// onPath returns the program on PATH, or the reason why it cannot be used.
func (k kind) onPath(ctx context.Context) (Program, error) {
	path, err := exec.LookPath(k.name)
	if err != nil {
		return Program{}, fmt.Errorf("%s is not on PATH", k.name)
	}
	return k.inspect(ctx, path)
}

func (k kind) inspect(ctx context.Context, path string) (Program, error) {
	out, err := exec.CommandContext(ctx, path, "--version").CombinedOutput()
	if err != nil {
		return Program{}, fmt.Errorf("%s does not run (%w) %s", path, err, bytes.TrimSpace(out))
	}
	match := versionPattern.FindStringSubmatch(string(out))
	if match == nil {
		return Program{}, fmt.Errorf("%s does not tell its version", path)
	}
	found := Program{Path: path, Series: match[1]}
	if found.before(k.oldestMajor, k.oldestMinor) {
		return Program{}, fmt.Errorf("%s is version %s, and %d.%d or later is needed", path, found.Series, k.oldestMajor, k.oldestMinor)
	}
	return found, nil
}

func (p Program) before(major, minor int) bool {
	var hasMajor, hasMinor int
	_, err := fmt.Sscanf(p.Series, "%d.%d", &hasMajor, &hasMinor)
	return err != nil || hasMajor < major || hasMajor == major && hasMinor < minor
}
