package shlinkpull

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hopline/internal/integration/importer/formats"
	"hopline/internal/link/shortcode"
)

// Visits is a plan for importing the visits: it knows the link in Hopline that each of Shlink's has become.
type Visits struct {
	// Placed counts the visits that have such a link, and Unplaced the others.
	Placed, Unplaced int

	pull *Pull
	// targets has one for each link of the pull. It is zero for a link that was not imported.
	targets []target
}

type target struct {
	Code   string `json:"shortCode"`
	Domain string `json:"domain"`
}

// Place reads the result of importing the file of [Pull.WriteLinks]. A link may have been skipped, or got
// another code or domain, and its visits must not go to whichever link has its old code.
func (p *Pull) Place(result io.Reader) (*Visits, error) {
	rows := csv.NewReader(result)
	rows.FieldsPerRecord = -1
	header, err := rows.Read()
	column := slices.Index(header, formats.ResultColumns[0])
	if err != nil || column < 0 {
		return nil, errors.Join(errors.New("the import's result has no short URLs"), err)
	}
	v := &Visits{pull: p, targets: make([]target, len(p.links))}
	// With updates, links of two domains can become one. It then leads where the last of them did.
	leadsTo := map[target]string{}
	for i, l := range p.links {
		cells, err := rows.Read()
		if err != nil || column >= len(cells) {
			return nil, errors.Join(fmt.Errorf("the import's result lacks row %d", i+1), err)
		}
		v.targets[i] = targetOf(l, cells[column])
		leadsTo[v.targets[i]] = l.LongURL
	}
	for i, l := range p.links {
		if to := v.targets[i]; to != (target{}) && leadsTo[to] == l.LongURL {
			v.Placed += l.visitsRead
		} else {
			v.targets[i], v.Unplaced = target{}, v.Unplaced+l.visitsRead
		}
	}
	return v, nil
}

// targetOf reads a short URL in Hopline, whose path may begin with a base path. It ends in the link's own code, or else in a generated one.
func targetOf(l *shortURL, shortURL string) target {
	address, err := url.Parse(shortURL)
	if err != nil || address.Host == "" {
		return target{}
	}
	code, err := shortcode.Alias(strings.Trim(l.ShortCode, "/"))
	if err != nil || !strings.HasSuffix(address.Path, "/"+code) {
		code = path.Base(address.Path)
	}
	return target{code, address.Hostname()}
}

// EachFile writes the placed visits as JSON Lines, in files of about maxBytes, and calls use with each. It deletes the file
// afterwards. A line is one of Shlink's visits, with the code and the domain that its link has in Hopline.
func (v *Visits) EachFile(maxBytes int, use func(path string) error) error {
	file, err := os.OpenFile(filepath.Join(v.pull.opts.Folder, "shlink-visits.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	lines, size := bufio.NewWriter(file), 0
	finish := func() error {
		if err := lines.Flush(); err != nil || size == 0 {
			return err
		}
		size = 0
		return errors.Join(use(file.Name()), file.Truncate(0))
	}
	var last []byte
	err = v.eachLine(func(line []byte) error {
		// The import counts equal visits within one file, and knows old ones only by their quarter-hour, so those stay together.
		if size >= maxBytes && quarterOf(line) != quarterOf(last) {
			if err := finish(); err != nil {
				return err
			}
		}
		last, size = line, size+len(line)
		_, err := lines.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return finish()
}

// quarter is what the lines for one quarter-hour of one link have in common.
type quarter struct {
	target
	Date time.Time
}

func quarterOf(line []byte) (q quarter) {
	_ = json.Unmarshal(line, &q) // The import reports a line that is not a visit.
	q.Date = q.Date.UTC().Truncate(15 * time.Minute)
	return q
}

func (v *Visits) eachLine(use func(line []byte) error) error {
	for i, l := range v.pull.links {
		if v.targets[i] == (target{}) {
			continue
		}
		keys, _ := json.Marshal(v.targets[i]) // Two strings cannot fail.
		for _, address := range l.visitPages {
			var answer visitsAnswer
			if err := v.pull.history.read(address, &answer); err != nil {
				return err
			}
			for _, visit := range answer.Visits.Data {
				// The journal holds compact JSON, so this joins two objects on one line.
				if err := use(slices.Concat(bytes.TrimSuffix(visit, []byte("}")), []byte(","), keys[1:], []byte("\n"))); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
