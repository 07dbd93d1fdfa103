package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
	"hopline/internal/web/middleware"
)

func (r mutationResolver) SignUp(ctx context.Context, input generated.SignUpInput) (*generated.SessionPayload, error) {
	return r.session(ctx, input.UseCookie, func() (user.Session, error) {
		return r.opts.Workspaces.SignUp(ctx, auth.From(ctx), workspace.SignUpInput{
			Email: input.Email, Name: ptr.OrZero(input.Name), Password: input.Password, Invitation: ptr.OrZero(input.Invitation),
		})
	})
}

func (r mutationResolver) SignIn(ctx context.Context, input generated.SignInInput) (*generated.SessionPayload, error) {
	return r.session(ctx, input.UseCookie, func() (user.Session, error) {
		return r.opts.Users.SignIn(ctx, auth.From(ctx), input.Email, input.Password, ptr.OrZero(input.Code))
	})
}

func (r mutationResolver) FinishSignIn(ctx context.Context, link, code *string, useCookie bool) (*generated.SessionPayload, error) {
	token, fromCookie, err := r.cookies.token(ctx, middleware.PendingCookie, link)
	if err != nil {
		return nil, err
	}
	method := user.ByLink
	if fromCookie {
		method = user.BySignOn
	}
	payload, err := r.session(ctx, useCookie || fromCookie, func() (user.Session, error) {
		return r.opts.Users.FinishSignIn(ctx, auth.From(ctx), method, token, ptr.OrZero(code))
	})
	if fromCookie && err == nil && payload.Session != nil {
		r.cookies.clear(ctx, middleware.PendingCookie)
	}
	return payload, err
}

func (r mutationResolver) RefreshSession(ctx context.Context, refreshToken *string) (*generated.SessionPayload, error) {
	token, fromCookie, err := r.cookies.token(ctx, middleware.RefreshCookie, refreshToken)
	if err != nil {
		return nil, err
	}
	payload, err := r.session(ctx, fromCookie, func() (user.Session, error) { return r.opts.Users.Refresh(ctx, token) })
	if fromCookie && fault.CodeOf(err) == fault.Unauthenticated {
		r.cookies.clear(ctx, middleware.RefreshCookie)
	}
	return payload, err
}

func (r mutationResolver) SignOut(ctx context.Context, refreshToken *string) (*generated.DonePayload, error) {
	token, fromCookie, err := r.cookies.token(ctx, middleware.RefreshCookie, refreshToken)
	if err == nil {
		err = r.opts.Users.SignOut(ctx, auth.From(ctx), token)
	}
	if err == nil && fromCookie {
		r.cookies.clear(ctx, middleware.RefreshCookie)
	}
	return done(ctx, err)
}

func (r queryResolver) Sessions(ctx context.Context, first int, after *string) (*generated.ActiveSessionConnection, error) {
	return list[generated.ActiveSessionConnection](ctx, first, after, r.opts.Users.Sessions, func(s user.ActiveSession) generated.ActiveSession {
		agent := r.opts.Agents.Parse(s.UserAgent)
		return generated.ActiveSession{
			ID: s.ID, Current: s.ID == auth.From(ctx).Session, Method: toEnum[generated.SignInMethod](s.Method),
			Browser: ptr.OrNil(agent.Browser), OperatingSystem: ptr.OrNil(agent.OS), CreatedAt: s.CreatedAt, LastUsedAt: s.LastUsedAt, ExpiresAt: s.ExpiresAt,
		}
	})
}

func (r mutationResolver) EndSession(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Users.EndSession(ctx, auth.From(ctx), id))
}

func (r mutationResolver) EndOtherSessions(ctx context.Context) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Users.EndOtherSessions(ctx, auth.From(ctx)))
}

// session calls start and returns the tokens that it issues. The refresh token goes either to the
// cookie or to the payload. If it went to both, a script could read what the cookie hides.
func (r *resolver) session(ctx context.Context, useCookie bool, start func() (user.Session, error)) (*generated.SessionPayload, error) {
	if useCookie {
		if err := r.cookies.allow(ctx); err != nil {
			return nil, err
		}
	}
	started, err := start()
	if err != nil {
		problems, err := userErrors(ctx, err, "input")
		return &generated.SessionPayload{UserErrors: problems}, err
	}
	session := &generated.Session{
		AccessToken:           started.AccessToken,
		AccessTokenExpiresAt:  started.AccessExpiresAt,
		RefreshTokenExpiresAt: started.RefreshExpiresAt,
		User:                  new(userNode(started.User)),
	}
	if useCookie {
		r.cookies.set(ctx, middleware.RefreshCookie, started.RefreshToken, started.RefreshExpiresAt.Sub(r.opts.Now()))
	} else {
		session.RefreshToken = &started.RefreshToken
	}
	return &generated.SessionPayload{Session: session}, nil
}
