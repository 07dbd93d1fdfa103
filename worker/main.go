// Command hopline-worker runs Hopline's background jobs apart from its servers.
// Package [cli] defines its commands.
package main

import (
	"os"

	"hopline/internal/app/cli"
	"hopline/internal/app/config"
)

func main() { os.Exit(cli.Main(config.Worker)) }
