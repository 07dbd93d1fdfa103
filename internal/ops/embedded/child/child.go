// Package child runs a server program as a child process that does not outlive its parent.
//
// Each child leads a session of its own, so Ctrl-C in a terminal does not reach it. Beside it runs
// a watchdog: a shell that waits for the parent to die, even by kill -9, and then stops the child.
// A child that survives all the same is found and stopped by [StopLeftover].
//
// A process group would be enough for that, but Linux also divides the CPU between sessions first.
// conda-forge's mongod yields the CPU at every step down an index, and in one session with busy
// processes it gets so little back that a write of milliseconds takes seconds.
package child

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// stopGrace is how long a child gets to stop by itself. mongod may have a large cache to flush.
const stopGrace = time.Minute

// watchdogScript waits for the end of a pipe that only the parent has open for writing, and then
// stops its process group.
const watchdogScript = `trap "" TERM HUP; read -r _; kill -TERM 0; kill -CONT 0`

// launchScript writes its own pid to descriptor 3, starts the watchdog on descriptor 4 and then
// execs the program, so that no child runs without both. It raises the limit of open files, because
// mongod keeps one open for each collection and index, and macOS allows 256 by default.
const launchScript = `echo $$ >&3
/bin/sh -c '` + watchdogScript + `' hopline-guard <&4 3>&- 4<&- &
{ ulimit -Sn 64000 || ulimit -Sn "$(ulimit -Hn)" || ulimit -Sn 10240; } 2>/dev/null
exec "$@" 4<&-`

// Spec describes a server to run.
type Spec struct {
	// Name names the server in messages, and its pid and log files.
	Name string
	// Dir is the server's working folder, and holds those files.
	Dir  string
	Path string
	Args []string
}

func (s Spec) pidPath() string { return filepath.Join(s.Dir, s.Name+".pid") }
func (s Spec) logPath() string { return filepath.Join(s.Dir, s.Name+".log") }

// Process is one run of a server.
type Process struct {
	spec         Spec
	cmd          *exec.Cmd
	watchdogPipe io.Closer
	// logStart is where this run's lines begin in the log.
	logStart int64

	// mu keeps a signal from being sent once the group's id is free for reuse.
	mu     sync.Mutex
	exited chan struct{}
}

// Start runs the server, having first stopped any earlier run of it in the same folder.
// The context bounds only that wait.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	pidFile, err := lockPIDFile(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer pidFile.Close()
	log, logStart, err := openLog(spec.logPath())
	if err != nil {
		return nil, err
	}
	defer log.Close()
	watchdogEnd, watchdogPipe, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make the watchdog's pipe for %s: %w", spec.Name, err)
	}
	defer watchdogEnd.Close()

	p := &Process{spec: spec, watchdogPipe: watchdogPipe, logStart: logStart, exited: make(chan struct{})}
	p.cmd = exec.Command("/bin/sh", append([]string{"-c", launchScript, spec.Name, spec.Path}, spec.Args...)...)
	p.cmd.Dir = spec.Dir
	p.cmd.Env = append(os.Environ(), "LC_ALL=C") // Redis refuses to start in a locale that is not installed.
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.cmd.ExtraFiles = []*os.File{pidFile, watchdogEnd}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.cmd.Start(); err != nil {
		watchdogPipe.Close()
		return nil, fmt.Errorf("start %s: %w", spec.Name, err)
	}
	shortenSlice(p.cmd.Process.Pid)
	go func() {
		_ = p.cmd.Wait() // Failure reports the exit status.
		p.endGroup()
	}()
	go p.trimLogUntilExit()
	return p, nil
}

// Exited returns a channel that is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Signal sends sig to the server alone.
func (p *Process) Signal(sig os.Signal) error { return p.cmd.Process.Signal(sig) }

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stop asks the server to stop and waits for it. One that takes over a minute is killed, and
// that is an error.
func (p *Process) Stop() error {
	p.signalGroup(syscall.SIGTERM)
	p.signalGroup(syscall.SIGCONT)
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopGrace):
		p.Kill()
		return fmt.Errorf("%s did not stop within %s and was killed; see %s", p.spec.Name, stopGrace, p.spec.logPath())
	}
}

// Kill ends the server at once and waits until it is gone.
func (p *Process) Kill() {
	p.signalGroup(syscall.SIGKILL)
	<-p.exited
}

// Failure says how the process ended, and quotes the cause from its log.
// It waits for the process to end.
func (p *Process) Failure() error {
	<-p.exited
	how := fmt.Sprintf("%s stopped (%s)", p.spec.Name, p.cmd.ProcessState)
	if cause := causeIn(p.spec.logPath(), p.logStart); cause != "" {
		how += ": " + cause
	}
	return fmt.Errorf("%s; its log is %s", how, p.spec.logPath())
}

func (p *Process) signalGroup(sig syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.exited:
	default:
		_ = syscall.Kill(-p.cmd.Process.Pid, sig) // It fails only if all are dead already.
	}
}

// endGroup kills the watchdog, and any process that the server left behind.
func (p *Process) endGroup() {
	p.signalGroup(syscall.SIGKILL)
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.watchdogPipe.Close()
	close(p.exited)
}
