package spool

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"hopline/internal/dev/testenv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	roleVariable = "SPOOL_TEST_ROLE"
	rootVariable = "SPOOL_TEST_ROOT"
)

// roles are what the test binary does as a child, for the tests that kill or limit a whole process.
var roles = map[string]func(*Spool) error{"count": countAloud, "overflow": overflowTheDisk}

func TestMain(m *testing.M) {
	role, isChild := roles[os.Getenv(roleVariable)]
	if !isChild {
		testenv.Main(m)
	}
	s, err := Open(os.Getenv(rootVariable), Options{BatchBytes: 2000})
	if err == nil {
		err = role(s)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func child(t *testing.T, role, root string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role, rootVariable+"="+root)
	return cmd
}

// countAloud appends numbers, prints each once it is acknowledged, and waits to be killed.
func countAloud(s *Spool) error {
	for i := range 3000 {
		if err := s.Append([]byte(strconv.Itoa(i))); err != nil {
			return err
		}
		fmt.Println(i)
	}
	_, err := os.Stdin.Read(make([]byte, 1))
	return err
}

func TestAKilledProcessLosesNoAcknowledgedRecord(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	cmd := child(t, "count", root)
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	acknowledged := 0
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if acknowledged++; acknowledged == 500 {
			require.NoError(t, cmd.Process.Kill())
		}
	}
	require.ErrorContains(t, cmd.Wait(), "killed")

	s := openSpool(t, root, Options{})
	kept := 0
	for _, id := range s.Batches() {
		records, _, err := s.Read(id)
		require.NoError(t, err)
		for _, record := range records {
			require.Equal(t, strconv.Itoa(kept), string(record))
			kept++
		}
	}
	assert.GreaterOrEqual(t, kept, acknowledged)
}

// overflowTheDisk meets a file size limit, which cuts a write short as a full disk does.
func overflowTheDisk(s *Spool) error {
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100}); err != nil {
		return err
	}
	for _, record := range []string{"before", "between", "after"} {
		if err := s.Append(make([]byte, 200)); !errors.Is(err, syscall.EFBIG) {
			return errors.Join(errors.New("the write was not cut short"), err)
		}
		if err := s.Append([]byte(record)); err != nil {
			return err
		}
	}
	return s.Close()
}

func TestAPartialWriteHarmsNoOtherRecord(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	output, err := child(t, "overflow", root).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, []string{"before", "between", "after"}, readAll(t, openSpool(t, root, Options{})))
}
