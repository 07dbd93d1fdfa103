package transfer

import (
	"context"
	"io"
	"time"

	"hopline/internal/auth"
)

// recheckEvery is how long a download goes on before its caller's rights are read again.
const recheckEvery = time.Second

// recheckStarter fails unless whoever started the run could start it now.
func (t *Transfers) recheckStarter(ctx context.Context, s *stored) error {
	if t.recheck == nil {
		return nil
	}
	scopes := []auth.Scope{auth.CreateLinks, auth.ReadLinks}
	if s.Settings.OnConflict == Update {
		scopes = append(scopes, auth.ChangeLinks)
	}
	return t.recheck(ctx, s.Workspace, s.Starter.ID, s.StartedAt, scopes...)
}

// whileAllowed returns a writer to w that fails once the caller has lost any scope. A download
// lasts for as long as its reader likes, and what it holds depends on all of their scopes.
func (t *Transfers) whileAllowed(ctx context.Context, caller auth.Caller, w io.Writer) io.Writer {
	if t.recheck == nil {
		return w
	}
	started := t.now()
	checked := started
	return writerFunc(func(p []byte) (int, error) {
		if now := t.now(); now.Sub(checked) >= recheckEvery {
			if err := t.recheck(ctx, caller.Workspace, caller.ID, started, caller.Scopes...); err != nil {
				return 0, err
			}
			checked = now
		}
		return w.Write(p)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
