// Package captchatest stands in for the widget in tests.
package captchatest

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	altcha "github.com/altcha-org/altcha-lib-go/v2"
)

// Solve does the widget's work on a challenge, and returns the payload for the server.
func Solve(ctx context.Context, challenge []byte) (string, error) {
	var payload altcha.Payload
	if err := json.Unmarshal(challenge, &payload.Challenge); err != nil {
		return "", fmt.Errorf("read a challenge: %w", err)
	}
	solution, err := altcha.SolveChallenge(altcha.SolveChallengeOptions{
		Challenge: payload.Challenge, DeriveKey: altcha.DeriveKeyPBKDF2(), StopChan: ctx.Done(),
	})
	if err != nil {
		return "", fmt.Errorf("solve a challenge: %w", err)
	}
	if solution == nil {
		return "", ctx.Err()
	}
	payload.Solution = *solution
	text, err := json.Marshal(payload)
	return base64.StdEncoding.EncodeToString(text), err
}
