package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/pflag"
)

const errorsHint = "--errors FILE writes them all."

type assignment struct {
	Field  string `json:"field"`
	Column string `json:"column"`
}

type importer struct {
	settings                   fields
	id, resultPath, errorsPath string
	shlink, folder             string
	dryRun, lift               bool
	noBOM                      *bool
	// The counts go to summary, and the two reports to result and report.
	summary        io.Writer
	result, report *output
}

func defineImport(flags *pflag.FlagSet) clientAction {
	i := &importer{settings: fields{}}
	flags.BoolVar(&i.dryRun, "dry-run", false, "Report what would happen, and change nothing.")
	i.settings.choice(flags, "conflicts", "on_conflict", "`WHAT` to do when a code is taken: skip (the default), update or new-code.", "skip", "update", "new-code")
	flags.BoolVar(&i.lift, "lift-restrictions", false, "Let an update loosen a link's cap, start or expiry, replace its password, or enable it.")
	var mapping []assignment
	i.settings.add(flags, "map", "mapping", "`FIELD=COLUMN`, such as url=Target or short_url=Old. Repeat it for more. No column leaves the field out.", func(value string) (any, error) {
		field, column, ok := strings.Cut(value, "=")
		if !ok {
			return nil, errors.New("write FIELD=COLUMN, such as url=Target")
		}
		mapping = append(mapping, assignment{apiName(strings.TrimSpace(field)), column})
		return mapping, nil
	})
	i.settings.choice(flags, "date-order", "date_order", "The `ORDER` of dates like 03/04/24: dmy, mdy or ymd.", "dmy", "mdy", "ymd")
	i.settings.text(flags, "encoding", "The `LABEL` of the file's encoding, such as windows-1252 or euc-kr. UTF-8 by default.")
	i.settings.text(flags, "time-zone", "The IANA `ZONE` of times that have no offset. UTC by default.")
	i.settings.text(flags, "domain", "The `HOST` to put every link on.")
	i.settings.tags(flags, "A `TAG` to add to every link. Repeat it for more.")
	flags.StringVar(&i.resultPath, "output", "", "Write the rows with their short URLs to this CSV `FILE`.")
	flags.StringVar(&i.errorsPath, "errors", "", "Write every row's problem to this CSV `FILE`.")
	i.noBOM = defineNoBOM(flags)
	flags.StringVar(&i.id, "id", "", "In place of FILE, run the uploaded import with this `ID`, or follow it if it is running.")
	flags.StringVar(&i.shlink, "shlink", "", "In place of FILE, read links, rules and visits from the Shlink at this `URL`. Its key is SHLINK_API_KEY, or in SHLINK_API_KEY_FILE.")
	flags.StringVar(&i.folder, "work-dir", "", "The `FOLDER` that keeps what has been read from Shlink, for a later run to go on from. shlink-HOST by default.")
	return i.run
}

func (i *importer) check(args []string) error {
	switch {
	case i.shlink != "" && (i.id != "" || len(args) > 0):
		return usage("give --shlink without a file or --id")
	case i.shlink == "" && i.folder != "":
		return usage("--work-dir is only for --shlink")
	case i.shlink == "" && i.id == "" && len(args) != 1:
		return usage("write `hopline import FILE` with one file, or - for standard input")
	case len(args) == 1 && (strings.HasPrefix(args[0], "https://") || strings.HasPrefix(args[0], "http://")):
		return usage("the file must be on this machine; to read a running Shlink, write `hopline import --shlink URL`")
	case i.id != "" && len(args) > 0:
		return usage("give a file or --id, not both")
	case sameFile(i.resultPath, i.errorsPath):
		return usage("--output and --errors name the same file")
	case len(args) == 1 && args[0] != stdio && (sameFile(args[0], i.resultPath) || sameFile(args[0], i.errorsPath)):
		return usage("%s is the file to import; write the output to another", args[0])
	}
	return nil
}

func (i *importer) run(ctx context.Context, server *client, console Console, args []string) error {
	if err := i.check(args); err != nil {
		return err
	}
	result, err := openOutput(i.resultPath, console)
	if err != nil {
		return err
	}
	defer result.discard()
	report, err := openOutput(i.errorsPath, console)
	if err != nil {
		return err
	}
	defer report.discard()

	i.summary, i.result, i.report = console.Out, result, report
	if i.resultPath == stdio || i.errorsPath == stdio {
		i.summary = console.Err
	}
	if i.shlink != "" {
		return i.fromShlink(ctx, server)
	}

	current := &importState{ID: i.id}
	if i.id == "" {
		encoding, _ := i.settings["encoding"].(string)
		current, err = uploadFile(ctx, server, console, args[0], encoding)
	} else {
		err = current.refresh(ctx, server, shortRetryLimit)
	}
	if err != nil {
		return err
	}
	if err := i.complete(ctx, server, current, errorsHint); err != nil {
		return err
	}
	if current.Settings.DryRun && current.Status == done {
		console.logf("Nothing was changed. To import, run this again without --dry-run; --id %s in place of the file saves the upload.", current.ID)
	}
	return current.result(server.flags)
}

// complete runs an uploaded import to its end, and gives its reports. forMore is as in [importState.listProblems].
// Whether the import succeeded is left to [importState.result].
func (i *importer) complete(ctx context.Context, server *client, current *importState, forMore string) error {
	err := i.start(ctx, server, current)
	if err == nil {
		err = current.follow(ctx, server)
	}
	if ctx.Err() != nil {
		return current.cancel(ctx, server)
	}
	if err != nil {
		return err
	}
	if current.Status != done && current.Counts.rows() == 0 {
		i.suggestEncodings(current, server.console)
		return nil
	}
	query := ""
	if *i.noBOM {
		query = "?bom=false"
	}
	// An import that stopped midway has made links too, so its reports are still wanted.
	if err := errors.Join(
		current.listProblems(ctx, server, forMore), current.summarise(i.summary),
		i.result.fetch(ctx, server, current.path()+"/result"+query), i.report.fetch(ctx, server, current.path()+"/errors"+query),
	); err != nil {
		return exit(exitFailed, "import %s is %s, but its reports could not all be fetched: %v", current.ID, current.Status, err)
	}
	return nil
}

// start starts the import, unless it is already queued or running.
func (i *importer) start(ctx context.Context, server *client, current *importState) error {
	if current.inProgress() {
		if i.dryRun && !current.Settings.DryRun {
			return usage("import %s is already running, and not as a dry run", current.ID)
		}
		server.console.logf("Import %s is already running, with the settings that it was started with.", current.ID)
		return nil
	}
	if i.shlink == "" {
		current.describe(server.console)
	}
	i.suggestEncodings(current, server.console)
	i.settings["dry_run"] = i.dryRun
	if i.lift {
		i.settings["lift_restrictions"] = true
	}
	err := server.call(ctx, longRetryLimit, http.MethodPost, current.path()+"/start", i.settings, current)
	// The server refuses a retry if the first attempt arrived and only its response was lost.
	if err != nil && current.refresh(ctx, server, 0) == nil && current.inProgress() {
		return nil
	}
	return err
}

// suggestEncodings shows how a file that could not be decoded reads in each encoding, unless one has been chosen.
func (i *importer) suggestEncodings(current *importState, console Console) {
	if i.settings["encoding"] != nil {
		return
	}
	for _, reading := range current.Preview.Encodings {
		console.logf("  --encoding %-12s reads %.60q", reading.Encoding, strings.Join(reading.Cells, ", "))
	}
}
