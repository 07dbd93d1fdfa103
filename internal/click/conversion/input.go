package conversion

import (
	"errors"
	"strings"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

const (
	maxName       = 64
	maxExternalID = 255
)

// Input is what a caller reports.
type Input struct {
	ClickID, Name, ExternalID string
	// Amount and Currency come together or not at all.
	Amount   *int64
	Currency string
	// At is zero for now.
	At time.Time
}

func (in Input) money() Money {
	if in.Amount == nil {
		return Money{}
	}
	return Money{in.Currency, *in.Amount}
}

// clean returns the input in its stored form, and all that is wrong with it whatever its click.
func (in Input) clean() (Input, error) {
	in.ClickID, in.Name, in.ExternalID = strings.TrimSpace(in.ClickID), strings.TrimSpace(in.Name), strings.TrimSpace(in.ExternalID)
	in.Currency = strings.ToUpper(strings.TrimSpace(in.Currency))
	problems := []error{fault.CheckLine("name", "name", in.Name, maxName), fault.CheckLine("externalId", "external id", in.ExternalID, maxExternalID)}
	refuseIf := func(wrong bool, field, format string, args ...any) {
		if wrong {
			problems = append(problems, link.Invalid(field, format, args...))
		}
	}
	refuseIf(in.ClickID == "", "clickId", "The click id is empty. Send the %s parameter that the destination received.", routing.ClickParameter)
	refuseIf(in.Name == "", "name", "The name is empty. Say what happened, such as sale or sign-up.")
	refuseIf(in.ExternalID == "", "externalId", "The external id is empty. Give your own id, such as the order number, so that a repeat counts once.")
	refuseIf(in.Amount != nil && in.Currency == "", "currency", "An amount needs a currency, such as USD.")
	refuseIf(in.Amount == nil && in.Currency != "", "amount", "A currency needs an amount, in its smallest unit: 4990 for 49.90.")
	refuseIf(in.Currency != "" && !isCurrency(in.Currency), "currency", "%.16q is not a currency. Use its ISO 4217 code, such as USD, EUR or KRW.", in.Currency)
	refuseIf(in.money().Amount > MaxAmount || in.money().Amount < -MaxAmount, "amount", "The amount is over 9 trillion. Check its unit.")
	return in, errors.Join(problems...)
}
