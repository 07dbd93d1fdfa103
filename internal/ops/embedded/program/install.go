package program

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"hopline/internal/ops/embedded/filelock"
)

// completeMark is written into an environment last. A conda environment cannot be moved, so it
// cannot be built aside and renamed into place.
const completeMark = ".hopline-complete"

// installed returns the pinned version from the user's cache folder, installing it if need be.
// notOnPath is the reason why it is needed.
func (k kind) installed(ctx context.Context, notOnPath error, logger *slog.Logger) (Program, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Program{}, fmt.Errorf("%w, and there is no cache folder to install it in: %w", notOnPath, err)
	}
	cache = filepath.Join(cache, "hopline")
	// This is the layout that pixi makes. The other installers take any folder.
	home := filepath.Join(cache, k.pkg+"-"+k.pinned)
	env := filepath.Join(home, "envs", k.pkg)
	if found, err := k.inEnvironment(ctx, env); err == nil {
		return found, nil
	}

	installer, ok := findInstaller()
	if !ok {
		return Program{}, fmt.Errorf("%w, and there is no micromamba, mamba, conda or pixi to install it with. "+
			"Run this line, then try again:\n\n    %s", notOnPath, installerLine())
	}
	lock, err := lockInstalls(ctx, cache, logger)
	if err != nil {
		return Program{}, fmt.Errorf("install %s: %w", k.name, err)
	}
	defer filelock.Release(lock) //nolint:errcheck // Closing the file ends the lock too.
	// Another process may have installed it meanwhile. A check that failed because ctx ended does not
	// mean that the install is broken.
	if found, err := k.inEnvironment(ctx, env); err == nil || ctx.Err() != nil {
		return found, err
	}

	logger.Info("installing "+k.name+" from conda-forge; this happens once and may take a few minutes",
		"reason", notOnPath, "version", k.pinned, "with", installer, "into", home)
	if err := os.RemoveAll(home); err != nil {
		return Program{}, fmt.Errorf("remove an unfinished install: %w", err)
	}
	cmd := k.installCommand(ctx, installer, home, env)
	cmd.ExtraFiles = []*os.File{lock} // An installer that outlives this process keeps others out.
	cmd.WaitDelay = time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return Program{}, fmt.Errorf("install %s: %s: %w\n%s\nTry again, or put %[1]s %[5]d.%[6]d or later on PATH",
			k.name, cmd, err, lastLines(string(out), 15), k.oldestMajor, k.oldestMinor)
	}
	if err := os.WriteFile(filepath.Join(env, completeMark), nil, 0o600); err != nil {
		return Program{}, fmt.Errorf("install %s: %w", k.name, err)
	}
	return k.inEnvironment(ctx, env)
}

func (k kind) inEnvironment(ctx context.Context, env string) (Program, error) {
	if _, err := os.Stat(filepath.Join(env, completeMark)); err != nil {
		return Program{}, fmt.Errorf("%s is not installed: %w", k.name, err)
	}
	return k.inspect(ctx, filepath.Join(env, "bin", k.name))
}

func (k kind) installCommand(ctx context.Context, installer, home, env string) *exec.Cmd {
	if filepath.Base(installer) == "pixi" {
		cmd := exec.CommandContext(ctx, installer, "global", "install", "--channel", "conda-forge", k.pkg+"=="+k.pinned)
		cmd.Env = append(os.Environ(), "PIXI_HOME="+home)
		return cmd
	}
	return exec.CommandContext(ctx, installer, "create", "--yes", "--quiet", "--prefix", env,
		"--override-channels", "--channel", "conda-forge", k.pkg+"="+k.pinned)
}

func lockInstalls(ctx context.Context, cache string, logger *slog.Logger) (*os.File, error) {
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, err
	}
	lock, err := filelock.Open(filepath.Join(cache, "install.lock"))
	if err != nil {
		return nil, err
	}
	err = filelock.Wait(ctx, lock, sync.OnceValue(func() error {
		logger.Info("waiting for another process to finish installing", "into", cache)
		return nil
	}))
	if err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

// findInstaller also looks off PATH: these tools are often shell functions, and one that has just
// been installed is on PATH only in the next shell.
func findInstaller() (string, bool) {
	candidates := []string{"micromamba", "mamba", "conda", "pixi", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")}
	if home, err := os.UserHomeDir(); err == nil {
		candidates = append(candidates,
			filepath.Join(home, ".local", "bin", "micromamba"), filepath.Join(home, ".pixi", "bin", "pixi"))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, true
		}
	}
	return "", false
}

// installerLine returns the command that installs micromamba on this system.
func installerLine() string {
	if _, err := exec.LookPath("brew"); err == nil {
		return "brew install micromamba"
	}
	return "curl -fsSL https://micro.mamba.pm/install.sh | bash"
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
