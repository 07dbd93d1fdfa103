package user

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"github.com/pquerna/otp/hotp"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/text/unicode/norm"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

const (
	// codePeriod is the seconds for which an authenticator app shows one code: one time step.
	codePeriod    = 30
	recoveryCodes = 10
)

var (
	errCodeRequired = fault.New(fault.CodeRequired, "Give the code from your authenticator app, or a recovery code.").On("code")
	errWrongCode    = fault.New(fault.Invalid, "That code is wrong, or is a recovery code that was already used.").On("code")
	errUsedCode     = fault.New(fault.Invalid, "That code was already used. Wait for the next one.").On("code")
)

// spendCode returns a fault unless the user has no second factor, or the code is a right one that has
// not been used. That code then never works again.
func (u *Users) spendCode(ctx context.Context, caller auth.Caller, owner document, code string) error {
	if !owner.SecondFactor {
		return nil
	}
	if code = cleanCode(code); code == "" {
		return errCodeRequired
	}
	// The counters follow the secret, so a user who was locked out starts afresh after a reset.
	key := hex.EncodeToString(hashOf(owner.Factor.Secret))
	step, hash := u.stepOf(owner.Factor.Secret, code), hashOf(code)
	right, err := u.opts.Limiter.Guess(ctx, caller.Address, []ratelimit.Counter{codesByAccount.For(key), dailyCodesByAccount.For(key)}, func() (bool, error) {
		return step != 0 || slices.ContainsFunc(owner.Factor.Recovery, func(unused []byte) bool { return bytes.Equal(unused, hash) }), nil
	})
	switch {
	case err != nil:
	case !right:
		err = errWrongCode
	case step != 0:
		_, err = mongodb.UpdateOne[User](ctx, u.users, bson.M{"_id": owner.ID, "factor.lastStep": bson.M{"$lt": step}},
			bson.M{"$set": bson.M{"factor.lastStep": step}}, errUsedCode)
	default:
		_, err = mongodb.UpdateOne[User](ctx, u.users, bson.M{"_id": owner.ID, "factor.recovery": hash},
			bson.M{"$pull": bson.M{"factor.recovery": hash}, "$inc": bson.M{"recoveryCodesLeft": -1}}, errWrongCode)
	}
	return err
}

// stepOf returns the time step whose code this is, or 0. It allows for a clock that is one step off.
func (u *Users) stepOf(secret, code string) int64 {
	now := u.opts.Now().Unix() / codePeriod
	for step := now + 1; step >= now-1; step-- {
		if hotp.Validate(code, uint64(step), secret) {
			return step
		}
	}
	return 0
}

// cleanCode undoes the ways in which people type a code: in groups, in capitals, or with wide digits.
func cleanCode(code string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(code))
}

// newRecoveryCodes returns codes of 80 random bits each, and their hashes.
func newRecoveryCodes() (codes []string, hashes [][]byte) {
	for range recoveryCodes {
		text := strings.ToLower(rand.Text())
		code := strings.Join([]string{text[:4], text[4:8], text[8:12], text[12:16]}, "-")
		codes, hashes = append(codes, code), append(hashes, hashOf(cleanCode(code)))
	}
	return codes, hashes
}
