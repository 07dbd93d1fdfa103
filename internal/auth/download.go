package auth

import (
	"context"
	"io"
	"time"
)

// RecheckInterval is how long a download goes on before its caller's rights are read again.
const RecheckInterval = time.Second

// Writer returns a writer to w that fails once the caller has lost any scope. A download lasts as long
// as the client likes, and its content depends on all of the caller's scopes. A nil Recheck returns w.
func (recheck Recheck) Writer(ctx context.Context, caller Caller, now func() time.Time, w io.Writer) io.Writer {
	if recheck == nil {
		return w
	}
	started := now()
	checked := started
	return writerFunc(func(p []byte) (int, error) {
		if at := now(); at.Sub(checked) >= RecheckInterval {
			if err := recheck(ctx, caller.Workspace, caller.ID, started, caller.Scopes...); err != nil {
				return 0, err
			}
			checked = at
		}
		return w.Write(p)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
