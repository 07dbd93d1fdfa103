package moderation

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/net/publicsuffix"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/platform/fault"
)

// Subject is what a takedown covers. Exactly one field is set.
type Subject struct {
	Link link.ID `bson:"link,omitempty"`
	// Host covers its subdomains.
	Host      string           `bson:"host,omitempty"`
	Workspace auth.WorkspaceID `bson:"workspace,omitempty"`
}

// canonical validates the subject and returns its canonical form.
func (s Subject) canonical() (Subject, error) {
	switch s {
	case Subject{}:
	case Subject{Link: s.Link}, Subject{Workspace: s.Workspace}:
		return s, nil
	case Subject{Host: s.Host}:
		host, err := canonicalHost(s.Host)
		if suffix, icann := publicsuffix.PublicSuffix(host); icann && suffix == host {
			err = fault.New(fault.Invalid, "That would block every site under .%s. Name one site.", host).On("host")
		}
		return Subject{Host: host}, err
	}
	return s, fault.New(fault.Invalid, "Give exactly one of a link's id, a host and a workspace's id.").On("subject")
}

// name returns the subject's kind, and its id as the API shows it.
func (s Subject) name() (kind, id string) {
	switch {
	case s.Link != "":
		return "link", s.Link.Public()
	case s.Host != "":
		return "host", s.Host
	default:
		return "workspace", string(s.Workspace)
	}
}

// key is the id of the subject's takedown, and the key of its blocks.
func (s Subject) key() string {
	kind, id := s.name()
	return kind + ":" + id
}

func (s Subject) event(verb string, details map[string]string) audit.Event {
	kind, id := s.name()
	return audit.Event{Action: audit.Action(kind + "." + verb), Target: id, Details: details}
}

func (s Subject) selection() screening.Selection {
	return screening.Selection{ID: s.Link, Host: s.Host, Workspace: s.Workspace}
}

func (s Subject) waitingCases() bson.M {
	switch {
	case s.Link != "":
		return bson.M{"state": waiting, "_id": s.Link}
	case s.Host != "":
		return bson.M{"state": waiting, "domains": s.Host}
	default:
		return bson.M{"state": waiting, "workspace": s.Workspace}
	}
}

// inspectSubject checks that the subject exists, and records in t its state before the takedown.
func (svc *Service) inspectSubject(ctx context.Context, t *Takedown) error {
	switch {
	case t.Link != "":
		links, err := svc.options.Links.FindWithDestinations(ctx, []link.ID{t.Link})
		if err != nil {
			return err
		}
		if links[t.Link] == nil {
			return fault.New(fault.NotFound, "No link has this id. It may have been erased.").On("linkId")
		}
		t.URL = links[t.Link].URL
	case t.Host != "":
		t.AlreadyBlocked = svc.onBlocklist(t.Host)
	default:
		found, err := svc.options.Workspaces.Describe(ctx, t.Workspace)
		if err != nil {
			return err
		}
		workspace, ok := found[t.Workspace]
		if !ok {
			return fault.New(fault.NotFound, "No workspace has this id.").On("workspaceId")
		}
		t.AlreadyBlocked = workspace.Suspended
	}
	return nil
}
