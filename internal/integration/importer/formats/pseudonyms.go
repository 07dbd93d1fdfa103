package formats

import (
	"bufio"
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"net/netip"
	"regexp"
	"slices"

	"hopline/internal/integration/sheet"
)

const pseudonymPrefix = "visitor-"

var pseudonym = regexp.MustCompile(pseudonymPrefix + "[0-9a-f]{10}")

// linksKey is the first key of a row in YOURLS's table of links.
const linksKey = `"keyword":`

// blockSize is how much of a file is searched for addresses at once.
const blockSize = 64 << 10

// Start is what the first bytes of a file show.
type Start struct {
	// Kind is empty if they do not show it, as in a workbook.
	Kind Kind
	// Addresses marks clicks with their visitors' addresses.
	Addresses bool
	// dump marks a database, in which those may come before or after links.
	dump bool
}

// errAddresses refuses a file whose addresses [Start.WithoutAddresses] cannot replace.
var errAddresses = invalid("file", "The file has visitors' IP addresses, which Hopline must not keep, and can take out only of CSV or JSON in UTF-8. Save it as one of those.")

// Recognise reads the first bytes of a file. It refuses one that cannot be read, and so must not be stored even for a moment.
func Recognise(ctx context.Context, head []byte, encoding sheet.Encoding) (Start, error) {
	if sheet.IsWorkbook(head) {
		return Start{}, nil
	}
	if err := sheet.CheckStart(head); err != nil {
		return Start{}, err
	}
	// The file may turn out to be in another encoding than the given one. Only UTF-16 changes its columns' names.
	utf16 := bytes.IndexByte(head[:min(len(head), 100)], 0) >= 0
	if !utf16 {
		head, encoding = bytes.ToValidUTF8(head, []byte("?")), ""
	}
	layout, _ := survey(ctx, bytes.NewReader(head), Options{Encoding: encoding}, true) // The preview reports what is wrong.
	if layout.hasAddresses() && utf16 {
		return Start{}, errAddresses
	}
	start := Start{layout.Kind, layout.hasAddresses(), sheet.IsDatabaseDump(head)}
	if start.dump && start.Kind == Clicks {
		start.Kind = "" // A whole database of YOURLS has its log before its links.
	}
	return start, nil
}

// CheckRest refuses a file in which the whole shows visitors' addresses that the start did not.
func (s Start) CheckRest(whole Layout) error {
	switch {
	case whole.addressSheet != "":
		return invalid("file", "The sheet %.100q has IP addresses, which Hopline must not keep. Delete that sheet, or save the links as CSV.", whole.addressSheet)
	case whole.hasAddresses() && !s.Addresses:
		return errAddresses
	}
	return nil
}

// mostlyHaveAddresses reports whether the rows are like those of a log, with or without its header.
func mostlyHaveAddresses(rows []sheet.Row) bool {
	n := 0
	for _, row := range rows {
		if slices.ContainsFunc(row.Cells, isVisitor) {
			n++
		}
	}
	return n > 0 && 2*n >= len(rows)
}

// WithoutAddresses returns the whole file with a pseudonym in the place of each visitor's IP address. The pseudonyms' key is
// forgotten with the reader. It works on the bytes, so that it also covers rows that cannot be read, and leaves all else as it is.
func (s Start) WithoutAddresses(file io.Reader) io.Reader {
	if !s.Addresses && !s.dump {
		return file
	}
	return &pseudonymiser{in: bufio.NewReaderSize(file, blockSize), mac: hmac.New(sha256.New, []byte(rand.Text())), anywhere: s.Addresses, dump: s.dump}
}

type pseudonymiser struct {
	in  *bufio.Reader
	mac hash.Hash
	// anywhere is false from a database's first link on, since URLs and titles must stay as they are.
	anywhere, dump bool
	out            bytes.Buffer
}

func (p *pseudonymiser) Read(into []byte) (int, error) {
	if p.out.Len() == 0 {
		block, err := p.in.Peek(blockSize)
		if len(block) == 0 || err != nil && err != io.EOF {
			return 0, err
		}
		// A block ends between cells, so that no address is cut in two, or parted from its key.
		if end := bytes.LastIndexAny(block, ",;\t|\r\n"); end >= 0 && err == nil {
			block = block[:end+1]
		}
		if links := bytes.Index(block, []byte(linksKey)); p.dump && p.anywhere && links > 0 {
			block = block[:links]
		} else if p.dump && links == 0 {
			p.anywhere = false
		}
		p.replace(block)
		_, _ = p.in.Discard(len(block)) // They are in the buffer.
	}
	return p.out.Read(into)
}

func inAddress(c byte) bool {
	return '0' <= c && c <= ':' || c == '.' || 'a' <= c|0x20 && c|0x20 <= 'f'
}

var addressKey = regexp.MustCompile(`"ip_address"\s*:\s*"$`)

func (p *pseudonymiser) replace(block []byte) {
	written := 0
	for start, end := 0, 0; start < len(block); start = end + 1 {
		for end = start; end < len(block) && inAddress(block[end]); {
			end++
		}
		// What follows a slash is a referrer's host, or a version such as that of Chrome/120.0.0.0.
		if end-start < len("::1") || start > 0 && block[start-1] == '/' {
			continue
		}
		address, ok := parseAddress(block[start:end])
		if !ok || !p.anywhere && !addressKey.Match(block[max(start-30, 0):start]) {
			continue
		}
		p.mac.Reset()
		p.mac.Write(address.Unmap().AsSlice())
		p.out.Write(block[written:start])
		p.out.WriteString(pseudonymPrefix + hex.EncodeToString(p.mac.Sum(nil)[:5]))
		written = end
	}
	p.out.Write(block[written:])
}

// parseAddress reads an IP address, with or without a port.
func parseAddress(text []byte) (netip.Addr, bool) {
	if bytes.Count(text, []byte(".")) < 3 && bytes.Count(text, []byte(":")) < 3 && !bytes.Contains(text, []byte("::")) {
		return netip.Addr{}, false
	}
	if withPort, err := netip.ParseAddrPort(string(text)); err == nil {
		return withPort.Addr(), true
	}
	address, err := netip.ParseAddr(string(text))
	return address, err == nil
}
