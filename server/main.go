// Command hopline serves short links and the API, and has the admin and client commands.
package main

import (
	"context"
	"os"

	"hopline/internal/app"
	"hopline/internal/app/cli"
	"hopline/internal/app/config"
)

func main() {
	commands := []app.Command{{Summary: "Serve short links and the API.", Run: serve}}
	for _, c := range cli.Commands() {
		commands = append(commands, app.Command{Name: c.Name, Args: c.Args, Summary: c.Summary, Client: c.Main})
	}
	os.Exit(app.Main(config.Server, append(commands,
		app.Command{Name: "admin-key", Summary: "Print a new admin API key, in place of the generated one.", Run: adminKey},
		app.Command{Name: "reset-password", Args: []string{"EMAIL"}, Summary: "Print a new password for a user, and end their sessions.", Run: resetPassword},
		app.Command{Name: "rebuild-stats", Summary: "Count the statistics again from the clicks, and correct and list what differs.", Run: rebuildStats},
		app.Command{Name: "backup", Args: []string{"FILE"}, Summary: "Write the whole installation to a new file, running or not.", Run: app.Backup},
		app.Command{Name: "restore", Args: []string{"FILE"}, Summary: "Fill an empty installation from a backup.", Run: app.Restore},
		app.Demo,
		app.Migrate,
		queuesCommand,
		app.Doctor,
		app.Health,
	)...))
}

func serve(ctx context.Context, opts app.Options) error {
	server, err := app.NewServer(opts)
	if err != nil {
		return err
	}
	return server.Run(ctx)
}
