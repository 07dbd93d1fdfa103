package user

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"net/url"
	"strings"

	"github.com/pquerna/otp/totp"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

const qrPixels = 256

var (
	errHasFactor = fault.New(fault.Invalid, "You already have a second factor. To use another app, remove it first.")
	errNoFactor  = fault.New(fault.Invalid, "You have no second factor.")
)

// factor holds the secrets of a user's second factor.
type factor struct {
	Secret string `bson:"secret"`
	// LastStep is the time step of the last code that was accepted. No code up to it works again.
	LastStep int64 `bson:"lastStep"`
	// Recovery has the hashes of the unused recovery codes.
	Recovery [][]byte `bson:"recovery"`
}

// FactorSetup is what an authenticator app needs.
type FactorSetup struct {
	Secret, URL string
	// QRCode is a PNG image of the URL.
	QRCode []byte
}

// SetUpFactor makes the secret of a second factor, which [Users.ConfirmFactor] turns on. The caller
// must pass [Users.Confirm].
func (u *Users) SetUpFactor(ctx context.Context, caller auth.Caller, password string) (FactorSetup, error) {
	owner, err := u.confirmedSelf(ctx, caller, password)
	if err != nil {
		return FactorSetup{}, err
	}
	if owner.SecondFactor {
		return FactorSetup{}, errHasFactor
	}
	setup, err := newFactorSetup(u.opts.BaseURL, owner.Email)
	if err == nil {
		_, err = u.sessions.UpdateByID(ctx, caller.Session, bson.M{"$set": bson.M{"setup": setup.Secret}})
	}
	return setup, fault.Wrap(err, "set up a second factor")
}

func newFactorSetup(baseURL, email string) (FactorSetup, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return FactorSetup{}, err
	}
	// The host tells two installations apart in the app. A colon would end the issuer's name.
	issuer := strings.TrimSpace("Hopline " + strings.ReplaceAll(base.Hostname(), ":", "-"))
	key, err := totp.Generate(totp.GenerateOpts{Issuer: issuer, AccountName: email, Period: codePeriod})
	if err != nil {
		return FactorSetup{}, err
	}
	var encoded bytes.Buffer
	image, err := key.Image(qrPixels, qrPixels)
	if err == nil {
		err = png.Encode(&encoded, image)
	}
	return FactorSetup{Secret: key.Secret(), URL: key.URL(), QRCode: encoded.Bytes()}, err
}

// ConfirmFactor turns on the second factor that the caller's session has set up, and returns its
// recovery codes. It ends the caller's other sessions, which began without a code.
func (u *Users) ConfirmFactor(ctx context.Context, caller auth.Caller, code string) ([]string, error) {
	session, owner, err := u.self(ctx, caller)
	switch {
	case err != nil:
		return nil, err
	case owner.SecondFactor:
		return nil, errHasFactor
	case session.Setup == "":
		return nil, fault.New(fault.Invalid, "Set up the second factor first, in this same session.")
	}
	step := u.stepOf(session.Setup, cleanCode(code))
	if step == 0 {
		return nil, fault.New(fault.Invalid, "That is not the code that the app should show now. Check that the phone's clock is right.").On("code")
	}
	codes, hashes := newRecoveryCodes()
	err = u.transact(ctx, owner.ID, func(ctx context.Context) error {
		if _, err := u.sessions.UpdateByID(ctx, session.ID, bson.M{"$unset": bson.M{"setup": ""}}); err != nil {
			return fmt.Errorf("confirm a second factor: %w", err)
		}
		_, err := u.updateSelf(ctx, owner, endingSessions(bson.M{
			"secondFactor": true, "recoveryCodesLeft": len(codes), "factor": factor{Secret: session.Setup, LastStep: step, Recovery: hashes},
		}, session.ID))
		return err
	})
	if err != nil {
		return nil, err
	}
	u.record(ctx, caller, "user.second_factor_added", nil)
	return codes, nil
}

// ReplaceRecoveryCodes returns new recovery codes for the caller. The old ones stop working.
func (u *Users) ReplaceRecoveryCodes(ctx context.Context, caller auth.Caller, code string) ([]string, error) {
	codes, hashes := newRecoveryCodes()
	if _, err := u.changeFactor(ctx, caller, code, bson.M{"$set": bson.M{"factor.recovery": hashes, "recoveryCodesLeft": len(codes)}}); err != nil {
		return nil, err
	}
	u.record(ctx, caller, "user.recovery_codes_replaced", nil)
	return codes, nil
}

// RemoveFactor turns the caller's second factor off.
func (u *Users) RemoveFactor(ctx context.Context, caller auth.Caller, code string) (User, error) {
	changed, err := u.changeFactor(ctx, caller, code, bson.M{"$set": noFactor()})
	if err == nil {
		u.record(ctx, caller, "user.second_factor_removed", nil)
	}
	return changed, err
}

func noFactor() bson.M { return bson.M{"secondFactor": false, "recoveryCodesLeft": 0, "factor": nil} }

// changeFactor makes a change that needs a code of the caller's second factor.
func (u *Users) changeFactor(ctx context.Context, caller auth.Caller, code string, change bson.M) (User, error) {
	_, owner, err := u.self(ctx, caller)
	if err != nil {
		return User{}, err
	}
	if !owner.SecondFactor {
		return User{}, errNoFactor
	}
	if err := u.spendCode(ctx, caller, owner, code); err != nil {
		return User{}, err
	}
	changed, err := u.update(ctx, bson.M{"_id": owner.ID, "factor.secret": owner.Factor.Secret}, change)
	if errors.Is(err, errNoUser) {
		err = errNoFactor
	}
	return changed, err
}
