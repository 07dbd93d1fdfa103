package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
)

func (r mutationResolver) SignUp(ctx context.Context, input generated.SignUpInput) (*generated.SessionPayload, error) {
	return r.session(ctx, input.UseCookie, func() (user.Session, error) {
		return r.opts.Workspaces.SignUp(ctx, auth.From(ctx), workspace.SignUpInput{
			Email: input.Email, Name: orZero(input.Name), Password: input.Password, Invitation: orZero(input.Invitation),
		})
	})
}

func (r mutationResolver) SignIn(ctx context.Context, input generated.SignInInput) (*generated.SessionPayload, error) {
	return r.session(ctx, input.UseCookie, func() (user.Session, error) {
		return r.opts.Users.SignIn(ctx, auth.From(ctx), input.Email, input.Password)
	})
}

func (r mutationResolver) RefreshSession(ctx context.Context, refreshToken *string) (*generated.SessionPayload, error) {
	token, fromCookie, err := r.cookie.token(ctx, refreshToken)
	if err != nil {
		return nil, err
	}
	payload, err := r.session(ctx, fromCookie, func() (user.Session, error) { return r.opts.Users.Refresh(ctx, token) })
	if fromCookie && fault.CodeOf(err) == fault.Unauthenticated {
		r.cookie.clear(ctx)
	}
	return payload, err
}

func (r mutationResolver) SignOut(ctx context.Context, refreshToken *string) (*generated.DonePayload, error) {
	token, fromCookie, err := r.cookie.token(ctx, refreshToken)
	if err == nil {
		err = r.opts.Users.SignOut(ctx, auth.From(ctx), token)
	}
	if err == nil && fromCookie {
		r.cookie.clear(ctx)
	}
	return done(ctx, err)
}

// session calls start and returns the tokens that it issues. The refresh token goes either to the
// cookie or to the payload. If it went to both, a script could read what the cookie hides.
func (r *resolver) session(ctx context.Context, useCookie bool, start func() (user.Session, error)) (*generated.SessionPayload, error) {
	if useCookie {
		if err := r.cookie.allow(ctx); err != nil {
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
		r.cookie.set(ctx, started.RefreshToken, started.RefreshExpiresAt.Sub(r.opts.Now()))
	} else {
		session.RefreshToken = &started.RefreshToken
	}
	return &generated.SessionPayload{Session: session}, nil
}
