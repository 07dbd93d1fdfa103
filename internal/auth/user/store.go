package user

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Each collection shards on hashed _id.
const (
	users = "users"
	// claims makes values unique across shards. It has a document for each e-mail address, and one for
	// the first admin.
	claims   = "userClaims"
	sessions = "sessions"
)

// Schema holds the users and their sessions.
var Schema = mongodb.Schema{Name: "user", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: users, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("-createdAt", "-_id")}}},
		mongodb.Collection{Name: claims},
		mongodb.Collection{Name: sessions, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
	),
}, ShardKeys: mongodb.ByID(users, claims, sessions)}

// document is a user with the secrets that never leave this package.
type document struct {
	User `bson:",inline"`

	Password string `bson:"password"`
	// Epoch is incremented to end every session at once, in the same write as the change that requires it.
	Epoch int `bson:"epoch"`
	// KeptSession is the one session of an earlier epoch that stays valid: the one that changed the password.
	KeptSession string `bson:"spared,omitempty"`
	// Reset is the newest reset link, until it is used or the password changes.
	Reset *pendingReset `bson:"reset,omitempty"`
}

type pendingReset struct {
	Hash      []byte    `bson:"hash"`
	ExpiresAt time.Time `bson:"expiresAt"`
}

// allows reports whether a session is still valid in the user's current epoch.
func (d document) allows(s storedSession) bool {
	return s.Epoch == d.Epoch || s.ID == d.KeptSession
}

// endingSessions returns the update that sets the fields, cancels any reset link, and ends every
// session except keep.
func endingSessions(set bson.M, keep string) bson.M {
	set["spared"] = keep
	return bson.M{"$set": set, "$inc": bson.M{"epoch": 1}, "$unset": bson.M{"reset": ""}}
}

type claim struct {
	ID   string      `bson:"_id"`
	User auth.UserID `bson:"user"`
	// PasswordHash is the SHA-256 of the first admin's generated password, by which a retry recognises
	// its own write.
	PasswordHash []byte `bson:"offer,omitempty"`
}

type store struct {
	users, claims, sessions *mongo.Collection
}

func storeIn(db *mongo.Database) store {
	return store{users: db.Collection(users), claims: db.Collection(claims), sessions: db.Collection(sessions)}
}

func (s store) byID(ctx context.Context, id auth.UserID) (document, error) {
	return findByID[document](ctx, s.users, string(id), errNoUser)
}

// byEmail takes an address in its normal form. It reads twice whether or not the address has an
// account, so that the time taken does not tell.
func (s store) byEmail(ctx context.Context, email string) (document, error) {
	held, err := findByID[claim](ctx, s.claims, email, nil)
	if err != nil {
		return document{}, err
	}
	return s.byID(ctx, held.User)
}

// WithEmail returns the user who has that address, or a NOT_FOUND fault that names it.
// It serves commands: an API must not tell who has an account.
func (s store) WithEmail(ctx context.Context, email string) (User, error) {
	email, err := NormalizeEmail(email)
	if err != nil {
		return User{}, err
	}
	found, err := s.byEmail(ctx, email)
	if errors.Is(err, errNoUser) {
		err = fault.New(fault.NotFound, "No user has the e-mail address %s.", email).On("email")
	}
	return found.User, err
}

func findByID[T any](ctx context.Context, in *mongo.Collection, id string, missing error) (T, error) {
	return mongodb.FindOne[T](ctx, in, bson.M{"_id": id}, missing)
}
