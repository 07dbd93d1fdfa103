package main

import (
	"encoding/json"
	"io/fs"
)

// lock is a package-lock.json, by each package's folder.
type lock struct {
	Packages map[string]struct {
		Version string
		// Optional marks the builds for each system, of which npm installs one.
		Optional bool
	}
}

// installed reports whether node_modules has what the lock file names, and nothing else. It goes by
// npm's own record of a finished install, so a developer's `npm install` counts too.
func installed(project fs.FS) bool {
	wanted, readable := readLock(project, "package-lock.json")
	present, finished := readLock(project, "node_modules/.package-lock.json")
	if !readable || !finished {
		return false
	}
	for folder, p := range present.Packages {
		if wanted.Packages[folder].Version != p.Version {
			return false
		}
	}
	for folder, p := range wanted.Packages {
		if _, has := present.Packages[folder]; !has && !p.Optional && folder != "" {
			return false
		}
	}
	return true
}

func readLock(project fs.FS, name string) (l lock, ok bool) {
	text, err := fs.ReadFile(project, name)
	ok = err == nil && json.Unmarshal(text, &l) == nil
	return l, ok
}
