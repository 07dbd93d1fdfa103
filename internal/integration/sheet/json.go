package sheet

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

var (
	// jsonStart does not match a title such as "[Draft] Links".
	jsonStart = regexp.MustCompile(`^\s*(\[\s*[{"\]]|\{\s*["}])`)
	// indented is an object that spans lines.
	indented = regexp.MustCompile(`^\s*\{[ \t]*[\r\n]`)
	// databaseDump is phpMyAdmin's export: an array of notes and tables, each table with a list of rows.
	databaseDump = regexp.MustCompile(`^\s*\[\s*\{\s*"type"\s*:\s*"header"\s*,\s*"version"`)
	// numberedList is how YOURLS's API lists links: as an object with the keys link_1, link_2 and so on.
	numberedList = regexp.MustCompile(`^\s*\{[^{}]*(\{[^{}]*\}[^{}]*)?"links"\s*:\s*\{\s*"link_\d+"`)
	// visitList is how Shlink's API lists visits. In a link, that key has another meaning.
	visitList = regexp.MustCompile(`^\s*\{\s*"visits"\s*:\s*\{\s*"(data|pagination)"`)
)

// IsDatabaseDump reports whether a file that starts so is phpMyAdmin's JSON, which may have several tables.
func IsDatabaseDump(head []byte) bool {
	return databaseDump.Match(bytes.TrimPrefix(head, []byte(byteOrderMark)))
}

// listKeys are the keys under which APIs put their lists.
var listKeys = []string{"data", "links", "shorturls", "bitlinks", "items", "results", "records", "rows", "urls"}

func openJSON(in io.Reader, head []byte, check textCheck) *Reader {
	r := &Reader{isJSON: true}
	keys := &keys{reader: r, index: map[string]int{}}
	// An error here is met again, and reported, when the rows are read.
	listed, _ := newDocument(bytes.NewReader(head), head).enterList()
	if listed || indented.Match(head) {
		document := newDocument(in, head)
		document.listed = listed
		r.next = func() (Row, error) {
			raw, line, err := document.next()
			if err != nil {
				return Row{}, err
			}
			for i, text := range bytes.Split(raw, []byte("\n")) {
				if err := check(line+i, text); err != nil {
					return Row{}, err
				}
			}
			return keys.row(line, string(raw)), nil
		}
		return r
	}

	// The file is JSON Lines.
	lines := newLines(in, check)
	r.next = func() (Row, error) {
		l, err := lines.next()
		if err != nil || blank(l.text) {
			return Row{}, err
		}
		return keys.row(l.number, l.text), nil
	}
	return r
}

// document streams the values of a list, or of several in a row, as the pages of an API are.
type document struct {
	decoder *json.Decoder
	source  *lineCounter
	// listed is false if the file is a sequence of objects that are not in a list.
	listed, inList bool
	// dump, numbered and visits mark a [databaseDump], a [numberedList] and a [visitList].
	dump, numbered, visits bool
	// depth counts the objects that are open around the list.
	depth    int
	lastLine int
}

func newDocument(in io.Reader, head []byte) *document {
	source := &lineCounter{in: in, line: 1}
	d := &document{
		decoder: json.NewDecoder(source), source: source,
		dump: databaseDump.Match(head), numbered: numberedList.Match(head), visits: visitList.Match(head),
	}
	if d.dump {
		_, _ = d.decoder.Token() // The head has shown it to be "[".
	}
	return d
}

func (d *document) next() (raw json.RawMessage, line int, err error) {
	for err == nil && d.listed && (!d.inList || !d.decoder.More()) {
		if d.inList {
			err = d.leaveList()
		} else if d.inList, err = d.enterList(); err == nil && !d.inList {
			return nil, 0, badFile("The JSON that ends on line %d has no list of links, as the JSON before it has.", d.line(0))
		}
	}
	if err == nil && d.numbered && d.inList {
		_, err = d.decoder.Token()
	}
	if err == nil {
		err = d.decoder.Decode(&raw)
	}
	if err != nil {
		return nil, 0, d.explain(err)
	}
	d.lastLine = max(d.line(len(raw)), d.lastLine+1)
	return raw, d.lastLine, nil
}

// line returns the line number of the byte that is back bytes before the decoder's position.
func (d *document) line(back int) int {
	return d.source.lineAt(d.decoder.InputOffset() - int64(back))
}

func (d *document) explain(err error) error {
	_, syntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case d.source.err != nil:
		return d.source.err
	case errors.Is(err, io.EOF) && !d.inList && d.depth == 0 && !d.dump:
		return io.EOF
	case syntax:
		return badFile("The JSON is broken at or after line %d: %v.", d.line(0), err)
	default:
		return badFile("The JSON ends early, after line %d. The file has been cut short.", d.line(0))
	}
}

// enterList reads the next value up to the start of its list. If it has none, it reads it all and returns false.
func (d *document) enterList() (bool, error) {
	for {
		token, err := d.decoder.Token()
		if err != nil {
			return false, err
		}
		switch {
		case token == json.Delim('['), token == json.Delim('{') && d.numbered && d.depth > 0:
			return true, nil
		case token == json.Delim('{'):
			d.depth++
		case token == json.Delim(']') && d.dump:
			d.dump = false
			continue
		}
		if found, err := d.seekListKey(); err != nil || !found && !d.dump {
			return false, err
		}
	}
}

// seekListKey reads up to the value of the next of [listKeys], or to the end of all open objects if there is none.
func (d *document) seekListKey() (bool, error) {
	for d.depth > 0 {
		token, err := d.decoder.Token()
		if err != nil {
			return false, err
		}
		key, isKey := token.(string)
		if !isKey {
			d.depth--
			continue
		}
		if slices.Contains(listKeys, strings.ToLower(key)) || d.visits && key == "visits" {
			return true, nil
		}
		if err := d.decoder.Decode(new(json.RawMessage)); err != nil {
			return false, err
		}
	}
	return false, nil
}

func (d *document) leaveList() error {
	if _, err := d.decoder.Token(); err != nil {
		return err
	}
	d.inList = false
	for {
		if found, err := d.seekListKey(); !found {
			return err
		}
		if err := d.decoder.Decode(new(json.RawMessage)); err != nil {
			return err
		}
	}
}

// lineCounter keeps what a decoder has read ahead, to count lines and to bound a value's size.
type lineCounter struct {
	in     io.Reader
	ahead  bytes.Buffer
	offset int64
	line   int
	err    error
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.ahead.Len() > maxRowSize {
		c.err = tooLong(c.line)
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.in.Read(p[:min(len(p), headSize)])
	c.ahead.Write(p[:n])
	if !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}

func (c *lineCounter) lineAt(offset int64) int {
	c.line += bytes.Count(c.ahead.Next(int(offset-c.offset)), []byte("\n"))
	c.offset = offset
	return c.line
}
