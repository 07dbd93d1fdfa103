package blocklist

import (
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/link/destination"
)

// An entry that no destination is spelled like would sit in the list and block nothing.
func FuzzEveryEntryOfAListMatchesALink(f *testing.F) {
	for _, seed := range []string{
		"# hosts\r\n0.0.0.0 bad.example Bücher.example#note\r127.0.0.1 localhost\n", "*.zip\n.bad.example.\n192.0.2.1\n[::ffff:192.0.2.1]\n2001:db8::/32",
		"http://bad.example:443/a/../%7e%2f?q='x'#top\nbad.example:8080/%\n", `"1","2024-04-03 10:00:00","http://192.0.2.1:81/a,b","online"`,
		"# id,url\n1,\"https://bad.example/a\",\"two\nlines\"\n2,bad.example/a,b\n", "url;note\n;\nbad.example/a;b,c\td\n",
		"[Adblock Plus]\n||bad.example^$all\n@@||a.example^\na.example,b.example##p\n",
		"\xff\xfea\x00.\x00b\x00", "<html>", "\x1f\x8b\x08", "PK\x03\x04",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		var entries []string
		p := parser{logger: slog.New(slog.DiscardHandler), emit: func(entry string) error {
			entries = append(entries, entry)
			return nil
		}}
		if p.parse(io.NewSectionReader(strings.NewReader(list), 0, int64(len(list)))) != nil {
			return
		}
		require.Len(t, entries, p.entries)
		for _, entry := range entries {
			host, whole := hostOf(entry)
			address := entry
			if whole {
				address = destination.Bracket(host)
			}
			to, refusal := destination.Parse("https://" + address)
			if refusal != nil && len(address) > destination.MaxBytes-len("https://") {
				continue // The list's own spelling was shorter.
			}
			require.Nil(t, refusal, entry)
			require.Equal(t, host, destination.Unmap(to.Host))
			if !whole {
				require.Equal(t, entry, urlEntry(to))
			}
		}
	})
}
