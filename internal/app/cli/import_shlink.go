package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hopline/internal/integration/shlinkpull"
	"hopline/internal/platform/fault"
)

// visitsFileBytes is well within the limits of an imported file.
const visitsFileBytes = 256 << 20

// fromShlink reads a running Shlink, and then imports its links and its visits as files.
func (i *importer) fromShlink(ctx context.Context, server *client) error {
	pull, err := i.readShlink(ctx, server)
	if err != nil {
		return err
	}
	defer pull.Close()
	if pull.Resumed {
		defer server.console.logf("This completed a reading of Shlink as it was at %s. Run it again for what is newer.", pull.End.Local().Format(time.DateTime))
	}
	if pull.Links() == 0 {
		server.console.logf("Shlink has no links that this key may see.")
		return nil
	}
	if err := i.listRemarks(pull.Remarks(), server.console); err != nil {
		return err
	}
	links, err := i.importLinks(ctx, server, pull)
	if err != nil {
		return err
	}
	if links.Status != done {
		return links.result(server.flags)
	}
	if err = i.importVisits(ctx, server, pull, links); ExitStatus(err) != exitFailed && ctx.Err() == nil && pull.Unread() > 0 {
		return fmt.Errorf("the visits of %d links could not be read from Shlink; run this again to try those", pull.Unread())
	}
	return cmp.Or(err, links.result(server.flags))
}

func (i *importer) readShlink(ctx context.Context, server *client) (*shlinkpull.Pull, error) {
	console := server.console
	key, err := apiKey(console, "SHLINK_API_KEY", "an API key of that Shlink")
	if err != nil {
		return nil, err
	}
	progress := &progressBar{console: console}
	defer progress.end()
	shlink, err := shlinkpull.NewServer(i.shlink, key, func(ctx context.Context, wait time.Duration, cause error) error {
		if cause != nil {
			progress.interject(fmt.Sprintf("Trying again in %s: %v", wait, cause))
		}
		return console.pause(ctx, wait)
	})
	if err != nil {
		return nil, usage("%v", err)
	}
	defer shlink.Close()
	// The reading may take hours, so a key that cannot import is refused first.
	if err := server.call(ctx, shortRetryLimit, http.MethodGet, "/imports?limit=1", nil, new(any)); err != nil {
		return nil, err
	}
	i.folder = cmp.Or(i.folder, "shlink-"+strings.ReplaceAll(shlink.Host, ":", "-"))
	console.logf("Reading Shlink into the folder %s. If this stops, the same command goes on from there.", i.folder)
	return shlinkpull.Read(ctx, shlinkpull.Options{Server: shlink, Folder: i.folder, Progress: func(what string, done, total int64) {
		progress.show("Reading "+what, done, total, fmt.Sprintf("%d of %d", done, total))
	}})
}

// listRemarks prints the first remarks, and writes them all to a file.
func (i *importer) listRemarks(remarks []string, console Console) error {
	path := filepath.Join(i.folder, "remarks.txt")
	if err := os.WriteFile(path, []byte(strings.Join(append(remarks, ""), "\n")), 0o600); err != nil {
		return err
	}
	for _, remark := range remarks[:min(len(remarks), shownProblems)] {
		console.logf("%s", remark)
	}
	if len(remarks) > shownProblems {
		console.logf("There are %d such remarks. %s has them all.", len(remarks), path)
	}
	return nil
}

func (i *importer) importLinks(ctx context.Context, server *client, pull *shlinkpull.Pull) (*importState, error) {
	file, err := os.Create(filepath.Join(i.folder, "shlink-links.jsonl"))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(pull.WriteLinks(file), file.Close()); err != nil {
		return nil, err
	}
	server.console.logf("The links are the lines of %s.", file.Name())
	links, err := uploadFile(ctx, server, server.console, file.Name(), "")
	if err != nil {
		return nil, err
	}
	return links, i.complete(ctx, server, links, errorsHint)
}

// importVisits gives each visit to the link that the finished import of links made of its own.
func (i *importer) importVisits(ctx context.Context, server *client, pull *shlinkpull.Pull, links *importState) error {
	var result bytes.Buffer
	if err := server.download(ctx, links.path()+"/result?bom=false", &result); err != nil {
		return err
	}
	visits, err := pull.Place(&result)
	if err != nil {
		return err
	}
	if visits.Unplaced > 0 {
		server.console.logf("%d visits are left out, since their links are not imported.", visits.Unplaced)
	}
	if i.dryRun {
		// The server could not check them, since their links may not exist yet.
		server.console.logf("Nothing was changed. To import, run this again without --dry-run.")
		_, err := fmt.Fprintf(i.summary, "Dry run: %d clicks would be added, unless they are there already\n", visits.Placed)
		return err
	}
	var failedRows error
	err = visits.EachFile(visitsFileBytes, func(path string) error {
		clicks, err := uploadFile(ctx, server, server.console, path, "")
		if err != nil {
			return err
		}
		// The flags are about the links, and the visits already name those as they are here.
		plain := &importer{settings: fields{}, shlink: i.shlink, noBOM: i.noBOM, summary: i.summary}
		if err := plain.complete(ctx, server, clicks, "The dashboard lists them, under import "+clicks.ID+"."); err != nil {
			return err
		}
		if err = clicks.result(server.flags); ExitStatus(err) == exitRowsFailed {
			failedRows, err = err, nil
		}
		return err
	})
	return cmp.Or(fault.Wrap(err, "the links are imported, but not all their visits"), failedRows)
}
