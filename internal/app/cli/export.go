package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (b builder) export() *cobra.Command {
	command := func(use, short, kind string) *cobra.Command {
		cmd := b.client(use, short, func(flags *pflag.FlagSet) clientAction { return defineExport(flags, kind) })
		cmd.Args = checkArgs
		return cmd
	}
	cmd := command("export", "Export links (the default), clicks, conversions or statistics as CSV or JSON Lines", "links")
	cmd.AddCommand(
		command("links", "Export links", "links"),
		command("clicks", "Export single clicks", "clicks"),
		command("conversions", "Export single conversions", "conversions"),
		command("stats", "Export counts of clicks and conversions", "stats"),
	)
	return cmd
}

func defineExport(flags *pflag.FlagSet, kind string) clientAction {
	input := fields{}
	input.choice(flags, "format", "format", "The `FORMAT`: csv or jsonl. By default the output's extension, else csv.", "csv", "jsonl")
	input.text(flags, "tag", "Only the links with this `TAG`.")
	if kind == "links" {
		input.text(flags, "domain", "Only the links on this `HOST`.")
		input.text(flags, "search", "Only the links that have these `WORDS`.")
		input.text(flags, "status", "Only the links with this `STATUS`, such as active or expired.")
	} else {
		input.text(flags, "code", "Only the link with this `CODE` or short URL.")
		input.text(flags, "domain", "Only the links on this `HOST`, or the host of the link that --code names.")
		input.text(flags, "from", "The first `DATE`, such as 2030-01-31, or an RFC 3339 time.")
		input.text(flags, "to", "The last `DATE`, or an RFC 3339 time to stop before.")
		input.text(flags, "time-zone", "The IANA `ZONE` of the dates, and of the times that are written. UTC by default.")
	}
	if kind == "stats" {
		input.text(flags, "by", "`WHAT` each row counts, such as day, month, link, tag or channel.")
	}
	path := flags.String("output", "", "The `FILE` to write, in place of standard output.")
	noBOM := defineNoBOM(flags)

	return func(ctx context.Context, server *client, console Console, _ []string) error {
		query := url.Values{}
		switch strings.ToLower(filepath.Ext(*path)) {
		case ".jsonl", ".ndjson", ".json":
			query.Set("format", "jsonl")
		case ".xlsx", ".xls", ".tsv":
			return usage("an export is CSV or JSON Lines, so end the name of %s in .csv or .jsonl", *path)
		}
		for name, value := range input {
			query.Set(name, fmt.Sprint(value))
		}
		if *noBOM {
			query.Set("bom", "false")
		}
		out, err := openOutput(cmp.Or(*path, stdio), console)
		if err != nil {
			return err
		}
		defer out.discard()
		return out.fetch(ctx, server, "/exports/"+kind+"?"+query.Encode())
	}
}

func defineNoBOM(flags *pflag.FlagSet) *bool {
	return flags.Bool("no-bom", false, "Write CSV without the byte order mark, which Excel needs and some programs trip over.")
}
