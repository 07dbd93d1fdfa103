// Command hopline-worker runs Hopline's background jobs apart from its servers.
package main

import (
	"context"
	"os"

	"hopline/internal/app"
	"hopline/internal/app/config"
)

func main() {
	os.Exit(app.Main(config.Worker,
		app.Command{Summary: "Run the background jobs.", Run: work},
		app.Health,
	))
}

func work(ctx context.Context, opts app.Options) error {
	worker, err := app.NewWorker(opts)
	if err != nil {
		return err
	}
	return worker.Run(ctx)
}
