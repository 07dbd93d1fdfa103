package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"hopline/internal/app/config"
	"hopline/internal/auth/password"
	"hopline/internal/platform/telemetry"
)

// The exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

// Command is one thing that a program can be asked to do. It has either Run or Client.
type Command struct {
	// Name is empty for what the program does when it is given no command.
	Name string
	// Args names the arguments that must follow the name, before any flag. [Options.Args] has their values.
	// The last ones may be in brackets, which makes them optional.
	Args []string
	// Option is the one flag that the command may have besides the settings, such as "--user EMAIL".
	Option  string
	Summary string
	// Run takes all the settings. It should return soon after ctx ends, which the first Ctrl-C or SIGTERM makes it do.
	Run func(ctx context.Context, opts Options) error
	// Client takes none of them, since it may run far from any server. It gets all that follows
	// the name, and returns the exit status.
	Client func(args []string) int
}

func (c Command) synopsis() string {
	words := append([]string{c.Name}, c.Args...)
	if c.Option != "" {
		words = append(words, "["+c.Option+"]")
	}
	return strings.Join(words, " ")
}

// cutOption takes the command's own flag out of args. It reports false if that has no value.
func (c Command) cutOption(args []string) (value string, rest []string, ok bool) {
	flag, _, _ := strings.Cut(c.Option, " ")
	at := slices.IndexFunc(args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
	if flag == "" || at < 0 {
		return "", args, true
	}
	end := at + 1
	_, value, joined := strings.Cut(args[at], "=")
	if !joined && end < len(args) && !strings.HasPrefix(args[end], "-") {
		value, end = args[end], end+1
	}
	return value, slices.Concat(args[:at], args[end:]), value != ""
}

// Main runs the command that the process's arguments name, and returns the exit status.
func Main(program config.Program, commands ...Command) int {
	name, args := "", os.Args[1:]
	if len(args) > 0 && (args[0] == "--version" || !strings.HasPrefix(args[0], "-")) {
		name, args = args[0], args[1:]
	}
	switch name {
	case "version", "--version":
		fmt.Println(program, version())
		return 0
	case "help":
		fmt.Print(usage(program, commands))
		return 0
	}
	chosen := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
	if chosen < 0 {
		fmt.Fprintf(os.Stderr, "%s: there is no command %q; `%[1]s --help` lists them\n", program, name)
		return exitUsage
	}

	command := commands[chosen]
	if command.Client != nil {
		return command.Client(args)
	}
	var own []string
	for len(own) < len(command.Args) && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		own, args = append(own, args[0]), args[1:]
	}
	option, args, complete := command.cutOption(args)

	cfg, err := config.Load(program, args, os.Environ())
	if errors.Is(err, config.ErrHelp) {
		fmt.Print(usage(program, commands))
		return 0
	}
	if !complete || len(own) < len(command.Args) && !strings.HasPrefix(command.Args[len(own)], "[") {
		err = fmt.Errorf("write `%s %s`, and any flags after that", program, command.synopsis())
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
		return exitUsage
	}
	logger := telemetry.NewLogger(os.Stderr, cfg.LogLevel, cfg.LogFormat == "json")
	slog.SetDefault(logger)
	for _, warning := range cfg.Warnings {
		logger.Warn(warning)
	}

	paceCollector(memoryLimit(cfg))
	opts := Options{Config: cfg, Args: own, Option: option, Out: os.Stdout, Logger: logger, Now: time.Now, PasswordCost: password.Standard}
	if err := command.Run(untilSignalled(logger), opts); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
		return exitFailed
	}
	return 0
}

// untilSignalled returns a context that the first signal ends. A second one ends the process.
func untilSignalled(logger *slog.Logger) context.Context {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Ctrl-C also ends the tee or pager that reads the log, and the last clicks must outlive it.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		<-signals
		stop()
		logger.Info("stopping; press Ctrl-C again to stop at once")
		// One Ctrl-C can arrive twice: from the terminal, and passed on by make or a container's init.
		for first := time.Now(); time.Since(first) < 200*time.Millisecond; {
			<-signals
		}
		os.Exit(exitFailed)
	}()
	return ctx
}

func usage(program config.Program, commands []Command) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Usage: %s [command] [flags]\n\nCommands:\n", program)
	var clients []string
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, c := range slices.Concat(commands, []Command{{Name: "version", Summary: "Print the version."}}) {
		fmt.Fprintf(table, "  %s\t%s\n", cmp.Or(c.synopsis(), "(none)"), c.Summary)
		if c.Client != nil {
			clients = append(clients, c.Name)
		}
	}
	_ = table.Flush() // A strings.Builder never fails.
	if len(clients) > 0 {
		fmt.Fprintf(&b, "\nThese have flags of their own, which `%s COMMAND --help` lists: %s.\n", program, strings.Join(clients, ", "))
	}
	return b.String() + "\n" + config.Help(program)
}

// release is the tag or commit that the Makefile gives the linker.
var release string

// version falls back on what the Go tool stamped into the binary.
func version() string {
	stamped := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = info.Main.Version
	}
	return fmt.Sprintf("%s, %s %s/%s", cmp.Or(release, stamped), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
