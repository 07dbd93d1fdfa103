// Command document writes the page on configuration to the path that it is given.
package main

import (
	_ "embed"
	"log"
	"os"

	"hopline/internal/app/config"
)

//go:embed introduction.md
var introduction string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: document <path>")
	}
	const notice = "<!-- Generated from internal/app/config by `go generate`. Do not edit. -->\n\n"
	if err := os.WriteFile(os.Args[1], []byte(notice+introduction+config.Markdown()), 0o644); err != nil {
		log.Fatal(err)
	}
}
