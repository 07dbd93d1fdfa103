package user

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	idLength = 16
	// firstAdmin is the id of the first admin's claim. No e-mail address can equal it.
	firstAdmin = "first admin"
)

var errEmailTaken = fault.New(fault.Invalid, "That e-mail address already has an account. Sign in, or reset its password.").On("email")

// Create makes a user on the registered plan. Its caller decides who may sign up.
func (u *Users) Create(ctx context.Context, caller auth.Caller, in Input) (User, error) {
	if u.opts.NoPasswords {
		return User{}, errNoPasswords
	}
	if err := in.Check(); err != nil {
		return User{}, err
	}
	if _, err := u.attempt(ctx, signUpsByAddress.ForAddress(caller.Address)); err != nil {
		return User{}, err
	}
	draft, err := u.draft(ctx, caller.Address, in)
	if err != nil {
		return User{}, err
	}
	if err := u.transact(ctx, draft.ID, func(ctx context.Context) error { return u.insert(ctx, draft) }); err != nil {
		return User{}, err
	}
	return draft.User, nil
}

// EnsureAdmin creates the installation's first admin unless it has had one, and returns
// [Users.FirstAdmin].
// It reports whether the generated password is theirs, and the caller must then show it. An error
// may hide a write that succeeded, so retry with the same password.
func (u *Users) EnsureAdmin(ctx context.Context, email, generated string) (User, bool, error) {
	held, err := findByID[claim](ctx, u.claims, firstAdmin, nil)
	if err == nil && held.User == "" {
		held, err = u.createAdmin(ctx, email, generated)
	}
	if err != nil {
		return User{}, false, fmt.Errorf("make the first admin: %w", err)
	}
	admin, err := u.FirstAdmin(ctx)
	return admin, err == nil && bytes.Equal(held.PasswordHash, hashOf(generated)), err
}

// FirstAdmin returns the admin who has the oldest account, or a NOT_FOUND fault before the first start.
func (u *Users) FirstAdmin(ctx context.Context) (User, error) {
	return mongodb.FindOne[User](ctx, u.users, bson.M{"admin": true, "deletion": nil},
		fault.New(fault.NotFound, "There is no admin yet. Start hopline first, which makes one."), options.FindOne().SetSort(mongodb.Keys("createdAt")))
}

// createAdmin returns the claim that won, which is another server's when they start together.
func (u *Users) createAdmin(ctx context.Context, email, generated string) (claim, error) {
	draft, err := u.draft(ctx, netip.Addr{}, Input{Email: email, Name: "Admin", Password: generated})
	if err != nil {
		return claim{}, err
	}
	draft.Admin, draft.Plan = true, Unlimited
	ours := claim{ID: firstAdmin, User: draft.ID, PasswordHash: hashOf(generated)}
	if err := u.transact(ctx, draft.ID, func(ctx context.Context) error { return u.insert(ctx, draft, ours) }); err != nil {
		return findByID[claim](ctx, u.claims, firstAdmin, err)
	}
	return ours, nil
}

func (u *Users) draft(ctx context.Context, from netip.Addr, in Input) (document, error) {
	email, err := NormalizeEmail(in.Email)
	if err != nil {
		return document{}, err
	}
	hash, err := u.opts.Hasher.ForAccounts(from).Hash(ctx, in.Password)
	return document{Password: hash, User: u.newUser(email, in.Name)}, err
}

func (u *Users) newUser(email, name string) User {
	return User{
		ID:        auth.UserID(rand.Text()[:idLength]),
		Email:     email,
		Name:      strings.TrimSpace(name),
		Plan:      Registered,
		CreatedAt: mongodb.Storable(u.opts.Now()),
	}
}

// insert stores a user with their claims. It runs in a transaction, so that a crash leaves neither an
// address that nobody can use nor a user who cannot sign in.
func (u *Users) insert(ctx context.Context, draft document, further ...claim) error {
	_, err := u.claims.InsertMany(ctx, append(further, claim{ID: draft.Email, User: draft.ID}))
	if err == nil {
		_, err = u.users.InsertOne(ctx, draft)
	}
	if mongo.IsDuplicateKeyError(err) {
		return errEmailTaken
	}
	return fault.Wrap(err, "store a user")
}
