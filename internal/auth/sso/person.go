package sso

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
)

const google = "https://accounts.google.com"

// Person is what the provider says about somebody. Only the issuer and the subject say who they are.
type Person struct {
	Issuer, Subject string
	Email, Name     string
	// Verified says that the provider vouches for the address.
	Verified bool
	Groups   []string
}

// claims are those of an ID token, or of the provider's UserInfo endpoint.
type claims struct {
	AuthorizedParty string `json:"azp"`
	Email           string `json:"email"`
	EmailVerified   flag   `json:"email_verified"`
	// DomainVerified is what Entra ID can send in the place of email_verified.
	DomainVerified flag `json:"xms_edov"`
	// HostedDomain is set by Google for an account that an organisation manages.
	HostedDomain string           `json:"hd"`
	Name         string           `json:"name"`
	Groups       jwt.ClaimStrings `json:"groups"`
}

// flag is a boolean that some providers send as text.
type flag bool

func (f *flag) UnmarshalJSON(text []byte) error {
	value := strings.Trim(string(text), `"`)
	*f = flag(strings.EqualFold(value, "true") || value == "1")
	return nil
}

// identify trades a code for an ID token, and checks that token.
func (c *Client) identify(ctx context.Context, p *provider, f flow, code string) (Person, error) {
	token, err := p.oauth.Exchange(ctx, code, oauth2.VerifierOption(f.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		// The error's own text may have the whole answer, and the code or the secret in that.
		return Person{}, c.refuse(ctx, "The provider did not accept this sign-in, which may have been used already.",
			fmt.Errorf("its token endpoint answered %d %.100q", refusal.Response.StatusCode, refusal.ErrorCode))
	} else if err != nil {
		return Person{}, c.unreachable(ctx, err)
	}
	subject, found, err := c.readToken(ctx, p, token, f.Nonce)
	if err != nil {
		return Person{}, c.refuse(ctx, "The provider's answer is not valid for this sign-in.", err)
	}
	if (found.Email == "" || (c.opts.Groups && found.Groups == nil)) && p.UserInfoEndpoint() != "" {
		if err := addUserInfo(ctx, p, token, subject, &found); err != nil {
			return Person{}, c.unreachable(ctx, err)
		}
	}
	return found.person(c.opts.Issuer, subject), nil
}

// readToken checks an ID token. The library checks its signature, issuer, audience and expiry, and no more.
func (c *Client) readToken(ctx context.Context, p *provider, token *oauth2.Token, nonce string) (subject string, found claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := p.verifier.Verify(ctx, raw)
	if err == nil {
		err = id.Claims(&found)
	}
	switch {
	case err != nil:
		return "", claims{}, err
	case subtle.ConstantTimeCompare([]byte(id.Nonce), []byte(nonce)) != 1:
		return "", claims{}, errors.New("the ID token has another nonce")
	case len(id.Audience) > 1 && found.AuthorizedParty != c.opts.ClientID:
		return "", claims{}, errors.New("the ID token has several audiences, and was issued to another")
	case id.Subject == "":
		return "", claims{}, errors.New("the ID token has no subject")
	default:
		return id.Subject, found, nil
	}
}

// addUserInfo fills in what the ID token lacks, since a provider may keep that for its UserInfo endpoint.
func addUserInfo(ctx context.Context, p *provider, token *oauth2.Token, subject string, found *claims) error {
	info, err := p.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return err
	}
	if info.Subject != subject {
		return errors.New("UserInfo is about another subject than the ID token")
	}
	var more claims
	if err := info.Claims(&more); err != nil {
		return err
	}
	if found.Groups == nil {
		found.Groups = more.Groups
	}
	if found.Email == "" {
		more.Groups, more.Name = found.Groups, cmp.Or(found.Name, more.Name)
		*found = more
	}
	return nil
}

func (c claims) person(issuer, subject string) Person {
	verified := bool(c.EmailVerified || c.DomainVerified)
	if issuer == google {
		// Anyone can make a private Google account with their address at work, and keep it after they leave.
		verified = verified && (c.HostedDomain != "" || strings.HasSuffix(c.Email, "@gmail.com"))
	}
	return Person{Issuer: issuer, Subject: subject, Email: c.Email, Name: c.Name, Verified: verified, Groups: c.Groups}
}
