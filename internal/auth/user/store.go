package user

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Each collection shards on hashed _id.
const (
	users = "users"
	// claims makes values unique across shards. It has a document for each e-mail address and for each
	// identity at the sign-on provider, and one for the first admin.
	claims   = "userClaims"
	sessions = "sessions"
	// signOns holds the state of each recent single sign-on, so that none is completed twice.
	signOns = "signOns"
)

// Schema holds the users and their sessions.
var Schema = mongodb.Schema{Name: "user", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: users, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("-createdAt", "-_id")}}},
		mongodb.Collection{Name: claims},
		mongodb.Collection{Name: sessions, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
	),
	mongodb.Create(
		mongodb.Collection{Name: users, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("admin", "createdAt"), Options: options.Index().SetPartialFilterExpression(bson.M{"admin": true})},
			auth.DeletionIndex(),
		}},
		mongodb.Collection{Name: sessions, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("user", "-createdAt", "-_id")}}},
		mongodb.Collection{Name: signOns, Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
	),
	{Run: migrateSessions},
}, ShardKeys: mongodb.ByID(users, claims, sessions, signOns)}

// migrateSessions is the migration that gives each session a method and times. When a session began was
// not recorded, so its last refresh stands for that.
func migrateSessions(ctx context.Context, db *mongo.Database) error {
	refreshed := bson.M{"$subtract": bson.A{"$expiresAt", refreshTTL.Milliseconds()}}
	_, err := db.Collection(sessions).UpdateMany(ctx, bson.M{"method": nil},
		bson.A{bson.M{"$set": bson.M{"method": ByPassword, "createdAt": refreshed, "lastUsedAt": refreshed}}})
	return err
}

// document is a user with the secrets that never leave this package.
type document struct {
	User `bson:",inline"`

	Password string `bson:"password"`
	// Epoch is incremented to end every session at once, in the same write as the change that requires it.
	Epoch int `bson:"epoch"`
	// KeptSession is the one session of an earlier epoch that stays valid: the one that made the change.
	KeptSession string `bson:"spared,omitempty"`
	// Reset is the newest reset link, until it is used or the password changes.
	Reset *mailedLink `bson:"reset,omitempty"`
	// NewEmail is the newest link that confirms another address, for as long.
	NewEmail *mailedLink `bson:"newEmail,omitempty"`
	// Factor is nil unless the user has a second factor.
	Factor *factor `bson:"factor,omitempty"`
}

// allows reports whether a session is still valid in the user's current epoch.
func (d document) allows(s storedSession) bool {
	return s.Epoch == d.Epoch || s.ID == d.KeptSession
}

// endingSessions returns the update that sets the fields, cancels any mailed link, and ends every
// session except keep.
func endingSessions(set bson.M, keep string) bson.M {
	set["spared"] = keep
	return bson.M{"$set": set, "$inc": bson.M{"epoch": 1}, "$unset": bson.M{"reset": "", "newEmail": ""}}
}

// nobody holds the claim to the identity of an erased user. That claim is only a hash.
const nobody auth.UserID = ""

type claim struct {
	ID   string      `bson:"_id"`
	User auth.UserID `bson:"user"`
	// PasswordHash is the SHA-256 of the first admin's generated password, by which a retry recognises
	// its own write.
	PasswordHash []byte `bson:"offer,omitempty"`
}

type store struct {
	users, claims, sessions, signOns *mongo.Collection
}

func storeIn(db *mongo.Database) store {
	return store{users: db.Collection(users), claims: db.Collection(claims), sessions: db.Collection(sessions), signOns: db.Collection(signOns)}
}

func (s store) byID(ctx context.Context, id auth.UserID) (document, error) {
	return findByID[document](ctx, s.users, string(id), errNoUser)
}

// byClaim takes an address in its normal form, or the claim of a [SignOn]. It reads twice whether or not
// that has an account, so that the time taken does not tell.
func (s store) byClaim(ctx context.Context, value string) (document, error) {
	held, err := findByID[claim](ctx, s.claims, value, nil)
	if err != nil {
		return document{}, err
	}
	return s.byID(ctx, held.User)
}

// WithEmail returns the user who has that address, or a NOT_FOUND fault that names it.
// An API must not tell who has an account.
func (s store) WithEmail(ctx context.Context, email string) (User, error) {
	email, err := NormalizeEmail(email)
	if err != nil {
		return User{}, err
	}
	found, err := s.byClaim(ctx, email)
	if errors.Is(err, errNoUser) {
		err = fault.New(fault.NotFound, "No user has the e-mail address %s.", email).On("email")
	}
	return found.User, err
}

func findByID[T any](ctx context.Context, in *mongo.Collection, id string, missing error) (T, error) {
	return mongodb.FindOne[T](ctx, in, bson.M{"_id": id}, missing)
}
