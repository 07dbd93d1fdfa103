// Command hopline serves short links and the API, and has the admin and client commands.
// Package [cli] defines them all.
package main

import (
	"os"

	"hopline/internal/app/cli"
	"hopline/internal/app/config"
)

func main() { os.Exit(cli.Main(config.Server)) }
