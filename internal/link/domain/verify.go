package domain

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	recordPrefix = "_hopline."
	valuePrefix  = "hopline-verification="

	verifyEvery = 2 * time.Second
	// A round takes at most checksPerRound / checksAtOnce * dnsTimeout.
	checksPerRound = 100
	checksAtOnce   = 25
	dnsTimeout     = 5 * time.Second
	// The wait between two checks grows with the claim's age, from minWait to maxWait.
	minWait = 10 * time.Second
	maxWait = time.Hour
	// giveUpAfter is the age from which a claim is checked only on request.
	giveUpAfter = 7 * 24 * time.Hour
)

var errVerifiedElsewhere = fault.New(fault.Invalid, "Another workspace has verified this host. It, or the installation's admin, must remove the domain there first.").On("id")

func newResolver(addr string) *net.Resolver {
	if addr == "" {
		return net.DefaultResolver
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr)
	}}
}

// Jobs returns the worker's job, which looks for the TXT records of pending domains.
func (s *Store) Jobs() []queue.Job {
	return []queue.Job{queue.Periodic("verify-domains", verifyEvery, s.verifyDue, wake.Topic{Collection: domainsName})}
}

// Check has the worker look for a pending domain's record in its next round, and returns the
// domain as it is now. It needs [auth.Manage].
func (s *Store) Check(ctx context.Context, caller auth.Caller, id ID) (*Domain, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.findAuthorized(ctx, caller, auth.Manage, id)
	if err != nil {
		return nil, err
	}
	_, err = s.domains.UpdateOne(ctx, bson.M{"_id": id, "state": Pending}, bson.M{"$min": bson.M{"checkAt": s.now()}})
	if err != nil {
		return nil, fmt.Errorf("ask for a domain's check: %w", err)
	}
	return d, nil
}

// MarkVerified verifies any workspace's domain without its record. It needs [auth.Admin].
func (s *Store) MarkVerified(ctx context.Context, caller auth.Caller, id ID) (*Domain, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.findAuthorized(ctx, caller, auth.Admin, id)
	if err != nil || d.State == Verified {
		return d, err
	}
	if err := s.grant(ctx, caller, d); err != nil {
		return nil, err
	}
	return s.find(ctx, id)
}

// grant gives the host to the claim, unless another holds it or the claim has been withdrawn.
func (s *Store) grant(ctx context.Context, caller auth.Caller, d *Domain) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	var granted bool
	err := s.change(ctx, func(ctx context.Context, version int64) error {
		owner, err := s.storedOwner(ctx, d.Host)
		if err != nil {
			return err
		}
		if owner != "" && owner != d.Workspace {
			return errVerifiedElsewhere
		}
		result, err := s.domains.UpdateOne(ctx, stillPending(d), bson.M{
			"$set":   bson.M{"state": Verified, "verifiedAt": s.now(), "version": version},
			"$unset": bson.M{"problem": "", "checkAt": ""},
		})
		granted = err == nil && result.MatchedCount > 0
		return err
	})
	if err == nil && granted {
		s.record(ctx, caller, actionVerified, d)
	}
	return err
}

func stillPending(d *Domain) bson.M {
	return bson.M{"_id": d.ID, "state": Pending, "recordValue": d.RecordValue}
}

// verifyDue checks the claims that have waited longest.
func (s *Store) verifyDue(ctx context.Context) error {
	due, err := mongodb.FindAll[Domain](ctx, s.domains, bson.M{"checkAt": bson.M{"$lte": s.now()}},
		options.Find().SetSort(mongodb.Keys("checkAt")).SetLimit(checksPerRound).SetProjection(bson.M{"settings": 0}))
	if err != nil {
		return err
	}
	var checks errgroup.Group
	checks.SetLimit(checksAtOnce)
	for i := range due {
		checks.Go(func() error { return s.verify(ctx, &due[i]) })
	}
	return checks.Wait()
}

func (s *Store) verify(ctx context.Context, d *Domain) error {
	// The next check is set before the lookup, so that a request made during it is not overwritten.
	now := s.now()
	next := bson.M{"$unset": bson.M{"checkAt": ""}}
	if age := now.Sub(d.CreatedAt); age < giveUpAfter {
		next = bson.M{"$set": bson.M{"checkAt": now.Add(min(max(age/10, minWait), maxWait))}}
	}
	if _, err := s.domains.UpdateOne(ctx, stillPending(d), next); err != nil {
		return fmt.Errorf("schedule a domain's check: %w", err)
	}

	problem := s.lookUp(ctx, d)
	if problem == "" {
		if err := s.grant(ctx, auth.Caller{}, d); errors.Is(err, errVerifiedElsewhere) {
			problem = errVerifiedElsewhere.Message
		} else if err != nil {
			return err
		}
	}
	_, err := s.domains.UpdateOne(ctx, bson.M{"_id": d.ID, "recordValue": d.RecordValue}, bson.A{bson.M{"$set": bson.M{
		"checkedAt": now,
		"problem":   bson.M{"$cond": bson.A{bson.M{"$eq": bson.A{"$state", Pending}}, bson.M{"$literal": problem}, "$$REMOVE"}},
	}}})
	if err != nil {
		return fmt.Errorf("record a domain's check: %w", err)
	}
	return nil
}

// lookUp returns why DNS does not prove the claim, or "". The message quotes no DNS answer, which
// could reveal a private network.
func (s *Store) lookUp(ctx context.Context, d *Domain) string {
	ctx, cancel := context.WithTimeout(ctx, dnsTimeout)
	defer cancel()
	// The final dot keeps the machine's search domains out of it.
	values, err := s.resolver.LookupTXT(ctx, d.RecordName()+".")
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return fmt.Sprintf("There is no TXT record at %s. Add it, and allow DNS some time.", d.RecordName())
	}
	if err != nil {
		s.logger.DebugContext(ctx, "TXT record not read", "host", d.Host, "error", err)
		return fmt.Sprintf("DNS gave no answer for %s. Check the domain's name servers.", d.RecordName())
	}
	// Some control panels store the quotes that were pasted with the value.
	if !slices.ContainsFunc(values, func(value string) bool { return strings.Trim(value, `" `) == d.RecordValue }) {
		return fmt.Sprintf("No TXT record at %s has the value %s.", d.RecordName(), d.RecordValue)
	}
	return ""
}
