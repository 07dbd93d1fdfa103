package engine

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"hopline/internal/platform/admission"
	"hopline/internal/web/middleware"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// pieceBytes is how much of a large answer is encoded at a time.
const pieceBytes = 64 << 10

// A result is an operation's response. Its data has a zero byte as the placeholder for each
// top-level field. The fields are in parts, and are encoded only as they are sent, so that no
// buffer ever holds a large response.
type result struct {
	*graphql.Response
	parts []graphql.Marshaler
	// size is about the bytes of the parts.
	size int64
}

func failed(problems gqlerror.List) *result {
	return &result{Response: &graphql.Response{Errors: problems}}
}

// writeTo writes one line of JSON, with its line break, and leaves out `data` when nothing ran. It
// ignores write errors, so the writer must be buffered and report them when flushed.
func (r *result) writeTo(out io.Writer) {
	if r.size > pieceBytes {
		// Encoding takes no turn, since it also waits for the client.
		pieces := bufio.NewWriterSize(admission.YieldingWriter{Writer: out}, pieceBytes)
		defer pieces.Flush()
		out = pieces
	}
	before := "{"
	if len(r.Errors) > 0 {
		_, _ = fmt.Fprintf(out, `{"errors":%s`, middleware.JSON(r.Errors))
		before = ","
	}
	if r.Data != nil {
		_, _ = io.WriteString(out, before+`"data":`)
		for i, text := range bytes.Split(r.Data, []byte{0}) {
			if _, _ = out.Write(text); i < len(r.parts) {
				r.parts[i].MarshalGQL(out)
			}
		}
	}
	_, _ = io.WriteString(out, "}\n")
}
