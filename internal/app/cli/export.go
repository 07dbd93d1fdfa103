package cli

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// exports has the parameters that each kind of export takes.
var exports = map[string][]string{
	"links":  {"format", "tag", "domain", "search", "status"},
	"clicks": {"format", "tag", "domain", "code", "from", "to", "time_zone"},
	"stats":  {"format", "tag", "domain", "code", "from", "to", "time_zone", "by"},
}

func defineExport(flags *flag.FlagSet) action {
	input := fields{}
	input.choice(flags, "format", "format", "The `FORMAT`: csv or jsonl. By default the output's extension, else csv.", "csv", "jsonl")
	input.text(flags, "tag", "Only links with this `TAG`, or their clicks.")
	input.text(flags, "domain", "Only links on this `HOST`. For clicks and stats, the host of --code.")
	input.text(flags, "search", "Only links that have these `WORDS`.")
	input.text(flags, "status", "Only links with this `STATUS`, such as active or expired.")
	input.text(flags, "code", "Only the clicks of the link with this `CODE` or short URL.")
	input.text(flags, "from", "The first `DATE`, such as 2030-01-31, or an RFC 3339 time.")
	input.text(flags, "to", "The last `DATE`, or an RFC 3339 time to stop before.")
	input.text(flags, "time-zone", "The IANA `ZONE` of the dates, and of the times that are written. UTC by default.")
	input.text(flags, "by", "`WHAT` each row of stats counts, such as day, month, link or country.")
	path := flags.String("output", "", "The `FILE` to write, in place of standard output.")
	noBOM := defineNoBOM(flags)

	return func(ctx context.Context, server *client, console Console, args []string) error {
		kind := cmp.Or(strings.Join(args, " "), "links")
		if exports[kind] == nil {
			return usage("write `hopline export` and one of links, clicks or stats; name a file with --output")
		}
		query := url.Values{}
		switch strings.ToLower(filepath.Ext(*path)) {
		case ".jsonl", ".ndjson", ".json":
			query.Set("format", "jsonl")
		case ".xlsx", ".xls", ".tsv":
			return usage("an export is CSV or JSON Lines, so end the name of %s in .csv or .jsonl", *path)
		}
		for _, name := range slices.Sorted(maps.Keys(input)) {
			if !slices.Contains(exports[kind], name) {
				return usage("--%s is not for an export of %s", strings.ReplaceAll(name, "_", "-"), kind)
			}
			query.Set(name, fmt.Sprint(input[name]))
		}
		if *noBOM {
			query.Set("bom", "false")
		}
		out, err := openOutput(cmp.Or(*path, standard), console)
		if err != nil {
			return err
		}
		defer out.discard()
		return out.fetch(ctx, server, "/exports/"+kind+"?"+query.Encode())
	}
}

func defineNoBOM(flags *flag.FlagSet) *bool {
	return flags.Bool("no-bom", false, "Write CSV without the byte order mark, which Excel needs and some programs trip over.")
}
