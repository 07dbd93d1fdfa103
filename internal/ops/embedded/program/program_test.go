package program_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/ops/embedded/program"
)

// fakeInstaller records its arguments, and makes an environment with a mongod that tells its version.
// While a file named "fail" is beside it, it stops half way.
const fakeInstaller = `here=${0%/*}; PATH=/usr/bin:/bin
echo "$@" >> "$here/calls"
env=${PIXI_HOME:+$PIXI_HOME/envs/mongodb}; env=${env:-$5}
[ ! -e "$env" ] || { echo "the folder is not empty"; exit 1; }
mkdir -p "$env/bin"
printf '#!/bin/sh\necho db version v8.0.23\n' > "$env/bin/mongod"
chmod +x "$env/bin/mongod"
[ ! -e "$here/fail" ] || { echo "the download broke off"; exit 1; }`

// bareMachine empties PATH and the cache, puts the given scripts on PATH, and returns their folder.
func bareMachine(t *testing.T, scripts map[string]string) string {
	t.Helper()
	bin, home := t.TempDir(), filepath.Join(t.TempDir(), "a home")
	for name, value := range map[string]string{
		"PATH": bin, "HOME": home, "XDG_CACHE_HOME": "", "MAMBA_EXE": "", "CONDA_EXE": "", "PIXI_HOME": "",
	} {
		t.Setenv(name, value)
	}
	for name, script := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	return bin
}

func installerCalls(t *testing.T, bin string) []string {
	t.Helper()
	calls, err := os.ReadFile(filepath.Join(bin, "calls"))
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(calls)), "\n")
}

func TestProgramsOnPathAreUsedIfTheirVersionsServe(t *testing.T) {
	bin := bareMachine(t, map[string]string{
		"mongod":       "echo db version v10.2.1",
		"redis-server": "echo Redis server v=7.0.15 sha=00000000:0 malloc=jemalloc-5.3.0",
	})
	found, err := program.Mongo(t.Context(), "", testenv.Logger(t))
	require.NoError(t, err)
	assert.Equal(t, program.Program{Path: filepath.Join(bin, "mongod"), Series: "10.2"}, found)
	found, err = program.Redis(t.Context(), testenv.Logger(t))
	require.NoError(t, err)
	assert.Equal(t, program.Program{Path: filepath.Join(bin, "redis-server"), Series: "7.0"}, found)
}

func TestNodeOnPathIsUsedOnlyIfTheDashboardsToolsRunOnIt(t *testing.T) {
	for version, serves := range map[string]bool{
		"18.20.8": false, "20.9.0": false, "20.19.0": true, "21.7.3": false, "22.12.0": false, "22.13.0": true, "23.11.1": false, "24.0.0": true, "25.1.0": true,
	} {
		bin := bareMachine(t, map[string]string{"node": "echo v" + version, "npm": ""})
		found, err := program.Node(t.Context(), testenv.Logger(t))
		if serves {
			assert.Equal(t, filepath.Join(bin, "node"), found.Path, version)
		} else {
			assert.ErrorContains(t, err, "is version "+version[:strings.LastIndex(version, ".")])
		}
	}
	bareMachine(t, map[string]string{"node": "echo v24.0.0"})
	_, err := program.Node(t.Context(), testenv.Logger(t))
	assert.ErrorContains(t, err, "npm is not on PATH")
}

func TestWithNoInstallerTheErrorGivesTheReasonAndTheLineToRun(t *testing.T) {
	const curl = "\n    curl -fsSL https://micro.mamba.pm/install.sh | bash"
	for name, tc := range map[string]struct {
		scripts      map[string]string
		reason, line string
	}{
		"missing":  {nil, "mongod is not on PATH", curl},
		"too old":  {map[string]string{"mongod": "echo db version v7.0.9"}, "is version 7.0, and 8.0 or later is needed", curl},
		"broken":   {map[string]string{"mongod": "echo no libssl; exit 127"}, "no libssl", curl},
		"Homebrew": {map[string]string{"brew": ""}, "mongod is not on PATH", "\n    brew install micromamba"},
	} {
		t.Run(name, func(t *testing.T) {
			bareMachine(t, tc.scripts)
			_, err := program.Mongo(t.Context(), "", testenv.Logger(t))
			assert.ErrorContains(t, err, tc.reason)
			assert.ErrorContains(t, err, tc.line)
		})
	}
}

func TestEachInstallerIsAskedForThePinnedVersionFromCondaForgeOnly(t *testing.T) {
	const conda = "--override-channels --channel conda-forge mongodb=8.0.23"
	for installer, want := range map[string]string{
		"micromamba": conda, "mamba": conda, "conda": conda, "pixi": "--channel conda-forge mongodb==8.0.23",
	} {
		t.Run(installer, func(t *testing.T) {
			bin := bareMachine(t, map[string]string{installer: fakeInstaller})
			found, err := program.Mongo(t.Context(), "", testenv.Logger(t))
			require.NoError(t, err)
			assert.Equal(t, "8.0", found.Series)
			assert.Contains(t, installerCalls(t, bin)[0], want)
		})
	}
}

func TestANewerMongodOnPathIsPassedOverForExistingData(t *testing.T) {
	bareMachine(t, map[string]string{"mongod": "echo db version v8.2.0", "micromamba": fakeInstaller})
	found, err := program.Mongo(t.Context(), "8.0", testenv.Logger(t))
	require.NoError(t, err)
	assert.Equal(t, "8.0", found.Series)
}

func TestSimultaneousCallersInstallOnce(t *testing.T) {
	bin := bareMachine(t, map[string]string{"micromamba": fakeInstaller})
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			_, err := program.Mongo(t.Context(), "", testenv.Logger(t))
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	assert.Len(t, installerCalls(t, bin), 1)
}

func TestAnInterruptedInstallIsBegunAgain(t *testing.T) {
	bin := bareMachine(t, map[string]string{"micromamba": fakeInstaller, "fail": ""})
	_, err := program.Mongo(t.Context(), "", testenv.Logger(t))
	require.ErrorContains(t, err, "the download broke off\nTry again, or put mongod 8.0 or later on PATH")

	require.NoError(t, os.Remove(filepath.Join(bin, "fail")))
	_, err = program.Mongo(t.Context(), "", testenv.Logger(t))
	require.NoError(t, err)
	assert.Len(t, installerCalls(t, bin), 2)
}
