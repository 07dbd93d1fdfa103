package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hopline/internal/app"
	"hopline/internal/app/config"
)

// A builder makes the commands of one program.
type builder struct {
	program config.Program
	console Console
}

func (b builder) server() *cobra.Command {
	root := b.local("hopline", "Serve short links and the API", serve)
	addGroup(root, "Clients of a running server:",
		b.client("shorten URL", "Make a link, and print its short URL", defineShorten),
		b.client("import FILE", "Import links or clicks from CSV, TSV, xlsx or JSON, or from a running Shlink", defineImport),
		b.export(),
	)
	addGroup(root, "Administration:",
		b.local("admin-key", "Print a new admin API key, in place of the generated one", replaceAdminKey, "data-dir", "mongo-url"),
		b.local("reset-password EMAIL", "Print a new password for a user, and end their sessions", resetPassword, "data-dir", "mongo-url"),
		b.local("reset-second-factor EMAIL", "Remove a user's second factor, and end their sessions", resetSecondFactor, "data-dir", "mongo-url"),
		b.local("sign-in-link EMAIL", "Print a link that signs a user in once, with no password or single sign-on", printSignInLink, "data-dir", "mongo-url", "base-url"),
		b.local("rebuild-stats", "Count the statistics again from the clicks, and correct and list what differs", rebuildStats, "data-dir", "mongo-url"),
		b.local("backup FILE", "Write the whole installation to a new file, running or not", takeBackup, "data-dir", "mongo-url"),
		b.local("restore FILE", "Fill an empty installation from a backup", restoreBackup, "data-dir", "mongo-url", "redis-url"),
		b.local("migrate", "Bring the database up to date, and shard it if MongoDB is a sharded cluster", migrate, "data-dir", "mongo-url"),
		b.local("doctor", "Check the settings, stores, indexes and disk, and say what to fix", runDoctor, "data-dir", "mongo-url", "redis-url"),
		b.demo(),
		b.queues(),
	)
	return root
}

// root returns the program's top command, with the subcommands that both programs have.
func (b builder) root() *cobra.Command {
	root := b.local("hopline-worker", "Run the background jobs", work)
	if b.program == config.Server {
		root = b.server()
	}
	root.AddCommand(
		b.local("health", "Exit 0 if the running process is ready, and 1 if not", checkHealth, "ops-addr"),
		&cobra.Command{Use: "version", Short: "Print the version", Args: checkArgs, Run: func(cmd *cobra.Command, _ []string) {
			cmd.Println(b.program, root.Version)
		}},
	)
	root.Version = app.Version()
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 120"))
	root.SetOut(b.console.Out)
	root.SetErr(b.console.Err)
	root.SetFlagErrorFunc(explainFlagError)
	root.SilenceErrors, root.SilenceUsage = true, true
	// Unless --help is defined this early, cobra reads the word after it as its value.
	root.InitDefaultHelpFlag()
	// Left to itself, cobra answers an unknown shell with its help and status 0.
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return root
}

func addGroup(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		parent.AddCommand(cmd)
	}
}

// newCommand returns a command whose flags define adds. Shells complete the choices of each flag,
// and complete file names only for a FILE argument.
func newCommand(use, short string, define func(*pflag.FlagSet)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	if !strings.HasSuffix(use, " FILE") {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.Flags().SortFlags = false
	define(cmd.Flags())
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[config.ChoicesAnnotation]; choices != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // It fails only for an unknown flag.
		}
	})
	return cmd
}

// A localAction is the body of a local command. It should return soon after Ctrl-C or SIGTERM ends ctx.
type localAction func(ctx context.Context, opts app.Options, args []string) error

// local returns a command that takes every setting. If any are named as shown, its help lists only those.
func (b builder) local(use, short string, run localAction, shown ...string) *cobra.Command {
	cmd := newCommand(use, short, func(flags *pflag.FlagSet) { config.AddFlags(flags, b.program) })
	cmd.Long = short + ".\n\nEach setting is a flag or an environment variable, and the flag wins."
	if len(shown) > 0 {
		cmd.Long = short + ".\n\nIt takes every setting that `" + string(b.program) + " --help` lists, as a flag or an environment variable."
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(shown, strings.TrimSuffix(flag.Name, "-file")) })
	}
	cmd.Args = checkArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(b.program, cmd.Flags(), b.console.Environ)
		if err != nil {
			return usage("%v", err)
		}
		return run(cmd.Context(), b.console.SetUp(cfg), args)
	}
	return cmd
}

// A clientAction is the body of a client command. It checks its own arguments.
type clientAction func(ctx context.Context, server *client, console Console, args []string) error

// client returns a command that calls a running server. define adds its flags and returns its body.
func (b builder) client(use, short string, define func(*pflag.FlagSet) clientAction) *cobra.Command {
	var run clientAction
	cmd := newCommand(use, short, func(flags *pflag.FlagSet) { run = define(flags) })
	cmd.Long = short + ".\n\nThe server is HOPLINE_BASE_URL, or " + defaultBaseURL + ". The key is HOPLINE_API_KEY, or in HOPLINE_API_KEY_FILE."
	baseURL := cmd.Flags().String("base-url", "", "The server's `URL`, in place of HOPLINE_BASE_URL.")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := newClient(*baseURL, cmd.Flags(), b.console)
		if err != nil {
			return err
		}
		defer server.http.CloseIdleConnections()
		err = run(cmd.Context(), server, b.console, args)
		if ExitStatus(err) == exitFailed && cmd.Context().Err() != nil {
			return exit(exitInterrupted, "interrupted")
		}
		return err
	}
	return cmd
}
