package destination

import "strings"

// requestPath returns the path that a browser requests, given the repaired text after the host.
func requestPath(tail string) string {
	path := tail
	if end := strings.IndexAny(tail, "?#"); end >= 0 {
		path = tail[:end]
	}
	if path == "" {
		return "/"
	}
	path = escape(strings.ReplaceAll(path, `\`, "/"), escapedByBrowsers)
	if strings.Contains(path, "/.") || strings.Contains(path, "/%2") {
		return resolveDots(path)
	}
	return path
}

// resolveDots differs from path.Clean as browsers do: it keeps empty segments and a final slash,
// and reads %2e as a dot.
func resolveDots(path string) string {
	segments := strings.Split(path[1:], "/")
	kept := make([]string, 0, len(segments))
	for i, segment := range segments {
		switch strings.ReplaceAll(strings.ToLower(segment), "%2e", ".") {
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		case ".":
		default:
			kept = append(kept, segment)
			continue
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

func escapedByBrowsers(b byte) bool {
	switch b {
	case '"', '<', '>', '^', '`', '{', '}':
		return true
	default:
		return false
	}
}

// escape percent-encodes the chosen bytes and leaves every other alone, existing escapes included.
func escape(text string, chosen func(byte) bool) string {
	const hex = "0123456789ABCDEF"
	var out []byte
	copied := 0
	for i := range len(text) {
		if b := text[i]; chosen(b) {
			out = append(out, text[copied:i]...)
			out = append(out, '%', hex[b>>4], hex[b&0xf])
			copied = i + 1
		}
	}
	if copied == 0 {
		return text
	}
	return string(out) + text[copied:]
}
