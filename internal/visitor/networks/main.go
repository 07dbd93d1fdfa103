// Command networks writes the address ranges of hosting and mail-security networks that package
// visitor embeds. It reads a table of autonomous systems that has to be downloaded first, so it is
// no part of `go generate`. The README in ../data has the steps.
package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// span is a range of addresses, with both ends included.
type span struct{ first, last netip.Addr }

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: networks FOLDER-WITH-ASN-CSV-FILES OUTPUT-FOLDER")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(from, to string) error {
	bySystem := map[int][]span{}
	for _, name := range []string{"asn-ipv4.csv", "asn-ipv6.csv"} {
		if err := read(filepath.Join(from, name), bySystem); err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
	}
	return errors.Join(
		write(filepath.Join(to, "hosting.txt"), spansOf(hosting, bySystem)),
		write(filepath.Join(to, "mail-security.txt"), append(spansOf(mailSecurity, bySystem), microsoftMail...)),
	)
}

// read takes rows of a first address, a last address, a system's number and its name.
func read(path string, bySystem map[int][]span) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows := csv.NewReader(file)
	rows.FieldsPerRecord = 4
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		first, badFirst := netip.ParseAddr(row[0])
		last, badLast := netip.ParseAddr(row[1])
		system, badSystem := strconv.Atoi(row[2])
		if err := errors.Join(badFirst, badLast, badSystem); err != nil {
			return err
		}
		bySystem[system] = append(bySystem[system], span{first, last})
	}
}

func spansOf(operators map[string][]int, bySystem map[int][]span) (spans []span) {
	for name, systems := range operators {
		for _, system := range systems {
			if len(bySystem[system]) == 0 {
				log.Printf("AS%d of %s has no addresses: check whether it still belongs in the list", system, name)
			}
			spans = append(spans, bySystem[system]...)
		}
	}
	return spans
}

// write sorts the spans, and joins those that touch or overlap.
func write(path string, spans []span) error {
	slices.SortFunc(spans, func(a, b span) int { return a.first.Compare(b.first) })
	var joined []span
	for _, s := range spans {
		switch end := len(joined) - 1; {
		case end < 0 || joined[end].last.Next().Less(s.first):
			joined = append(joined, s)
		case joined[end].last.Less(s.last):
			joined[end].last = s.last
		}
	}
	var text strings.Builder
	for _, s := range joined {
		fmt.Fprintln(&text, s.first, s.last)
	}
	return os.WriteFile(path, []byte(text.String()), 0o644)
}
