package ratelimit

import (
	"net/netip"
	"time"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

// Policy allows so many of something in a window, which opens with the first of them.
type Policy struct {
	// Name keeps the policy's counts apart from all others. It holds lower-case letters and "-".
	Name string
	// Limit is how many one window allows. Zero means any number, and nothing is counted.
	Limit  int
	Window time.Duration
	// What is the plural that completes "the limit of 10 ...", such as "sign-in attempts".
	What string
	// Advice is a sentence that ends every refusal, and says who can raise the limit. It is empty if nobody can.
	Advice string
	// Public lets a [Report] show the count. Leave it false if other callers add to the same counter.
	Public bool
}

// Counter is one subject's count under a policy.
type Counter struct {
	Policy
	subject string
}

// For returns the counter of an account, a key or any other text. The text is not stored.
func (p Policy) For(subject string) Counter { return Counter{p, "name " + subject} }

// ForAddress returns the counter of an address's [admission.ClientNetwork]. The address is not stored.
func (p Policy) ForAddress(addr netip.Addr) Counter {
	return Counter{p, "address " + admission.ClientNetwork(addr).String()}
}

// Status is how a counter stands.
type Status struct {
	Policy
	Remaining int
	// ResetIn is how long until the whole limit is back, rounded up to a second. It is zero when it is.
	ResetIn time.Duration
}

func (c Counter) status(u usage) Status {
	s := Status{Policy: c.Policy, Remaining: min(max(c.Limit-u.count, 0), c.Limit)}
	if u.count > 0 {
		s.ResetIn = min(max((u.left+time.Second-1).Truncate(time.Second), time.Second), c.Window)
	}
	return s
}

func (p Policy) tooMany(n int) *fault.Error {
	return p.advise(fault.New(fault.LimitExceeded, "The call needs %d %s, and the whole limit is %d %s. Send fewer at a time.", n, p.What, p.Limit, p.per()))
}

func (p Policy) advise(refusal *fault.Error) *fault.Error {
	if p.Advice != "" {
		refusal.Message += " " + p.Advice
	}
	return refusal
}

func (s Status) refusal(n int) *fault.Error {
	wait := max(s.ResetIn, time.Second)
	refusal := fault.New(fault.RateLimited, "The limit of %d %s %s is used up. Try again in %s.", s.Limit, s.What, s.per(), fault.Duration(wait))
	if s.Remaining > 0 {
		refusal = fault.New(fault.RateLimited, "The call needs %d %s, and the limit of %d %s has %d left. Send fewer, or try again in %s.",
			n, s.What, s.Limit, s.per(), s.Remaining, fault.Duration(wait))
	}
	return s.advise(refusal).After(wait)
}

func (p Policy) per() string {
	switch p.Window {
	case time.Hour:
		return "an hour"
	case time.Minute:
		return "a minute"
	default:
		return "in " + fault.Duration(p.Window)
	}
}
