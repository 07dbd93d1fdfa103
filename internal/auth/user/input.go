package user

import (
	"errors"
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hopline/internal/platform/fault"
)

const (
	maxEmailBytes = 254
	maxName       = 100
	minPassword   = 10
	maxPassword   = 256
)

// Input describes a new user.
type Input struct {
	Email, Name, Password string
}

// Check returns a fault for each field that is wrong.
func (in Input) Check() error {
	email, err := NormalizeEmail(in.Email)
	return errors.Join(err, checkName(in.Name), checkPassword(in.Password, email, "password"))
}

// NormalizeEmail returns the one form in which an address is stored and compared: trimmed, in lower
// case and in NFC. Anything but a bare address is an INVALID fault.
func NormalizeEmail(email string) (string, error) {
	email = strings.TrimSpace(email)
	if len(email) <= maxEmailBytes && utf8.ValidString(email) && !strings.ContainsFunc(email, isInvisible) {
		email = norm.NFC.String(strings.ToLower(email))
		if parsed, err := mail.ParseAddress(email); err == nil && parsed.Address == email {
			return email, nil
		}
	}
	// The message does not quote the input, because people type their password into the wrong box.
	return "", fault.New(fault.Invalid, "Give an e-mail address such as name@example.com, of at most %d bytes.", maxEmailBytes).On("email")
}

// isInvisible reports whether r could make two different addresses look the same.
func isInvisible(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }

func checkName(name string) error {
	return fault.CheckLine("name", "name", strings.TrimSpace(name), maxName)
}

// checkPassword asks for length, and for no mix of characters: such rules make passwords no harder to guess.
func checkPassword(password, email, field string) error {
	first, _ := utf8.DecodeRuneInString(password)
	switch length := utf8.RuneCountInString(password); {
	case length < minPassword:
		return fault.New(fault.Invalid, "A password needs at least %d characters.", minPassword).On(field)
	case length > maxPassword:
		return fault.New(fault.LimitExceeded, "A password has at most %d characters.", maxPassword).On(field)
	case strings.EqualFold(strings.TrimSpace(password), email), strings.Trim(password, string(first)) == "":
		return fault.New(fault.Invalid, "A password cannot be the e-mail address, or one character repeated.").On(field)
	default:
		return nil
	}
}
