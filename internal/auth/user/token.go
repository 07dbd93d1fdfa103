package user

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// The issuer is not the base URL, so that changing that signs nobody out.
	issuer   = "hopline"
	audience = "hopline-api"

	accessTTL = 15 * time.Minute
	// refreshPrefix lets a secret scanner recognise a token.
	refreshPrefix = "hopline_refresh_"
)

var (
	errBadToken     = fault.New(fault.Unauthenticated, "That access token is not valid. Sign in again.")
	errExpiredToken = fault.New(fault.Unauthenticated, "That access token has expired. Get a new one with the refresh token.")
)

// IsAccessToken reports whether a credential has the shape of a JWT, valid or not.
func IsAccessToken(token string) bool {
	return strings.HasPrefix(token, "eyJ") && strings.Count(token, ".") == 2
}

// hashOf needs no salt or stretching, because what it is given is long and random.
func hashOf(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// signer makes and reads both kinds of token, each under a key of its own.
type signer struct {
	accessKey, refreshKey []byte
	parser                *jwt.Parser
}

type accessClaims struct {
	jwt.RegisteredClaims

	Session string `json:"sid"`
}

func openSigner(ctx context.Context, db *mongo.Database, now func() time.Time) (signer, error) {
	accessKey, err := mongodb.Secret(ctx, db, "accessTokens")
	if err != nil {
		return signer{}, err
	}
	refreshKey, err := mongodb.Secret(ctx, db, "refreshTokens")
	return signer{accessKey: accessKey, refreshKey: refreshKey, parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithIssuer(issuer),
		jwt.WithAudience(audience),
		jwt.WithExpirationRequired(),
		jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(now),
	)}, err
}

func (s signer) accessToken(session storedSession, now time.Time) (token string, expiresAt time.Time, err error) {
	claims := accessClaims{Session: session.ID, RegisteredClaims: jwt.RegisteredClaims{
		ID:        rand.Text(), // Times are in seconds, and a refresh must never return the token that it replaces.
		Issuer:    issuer,
		Audience:  jwt.ClaimStrings{audience},
		Subject:   string(session.User),
		IssuedAt:  jwt.NewNumericDate(now),
		ExpiresAt: jwt.NewNumericDate(now.Add(accessTTL)),
	}}
	token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(s.accessKey)
	if err != nil {
		return "", time.Time{}, fmt.Errorf("sign an access token: %w", err)
	}
	return token, claims.ExpiresAt.Time, nil
}

func (s signer) readAccessToken(token string) (auth.UserID, string, error) {
	var claims accessClaims
	_, err := s.parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return s.accessKey, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return "", "", errExpiredToken
	case err != nil:
		return "", "", errBadToken
	default:
		return auth.UserID(claims.Subject), claims.Session, nil
	}
}

// refreshToken returns a new signed token. The signature tells a used token, which must end its
// session, from a forged one, which must not, without storing every token that the session has had.
func (s signer) refreshToken(session string) string {
	return s.sign(refreshPrefix + session + "_" + rand.Text())
}

// sessionOf returns the session for which a refresh token was issued, if it ever was.
func (s signer) sessionOf(refreshToken string) (string, bool) {
	body, _, _ := strings.Cut(refreshToken, ".")
	if !hmac.Equal([]byte(s.sign(body)), []byte(refreshToken)) {
		return "", false
	}
	session, _, ok := strings.Cut(strings.TrimPrefix(body, refreshPrefix), "_")
	return session, ok
}

func (s signer) sign(body string) string {
	mac := hmac.New(sha256.New, s.refreshKey)
	mac.Write([]byte(body))
	return body + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}
