package webhook

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/ptr"
)

// Partners parse these shapes, so they change by addition only. The names are those of the GraphQL API.

type envelope struct {
	Type      Event     `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      any       `json:"data"`
}

type testData struct {
	WorkspaceID auth.WorkspaceID `json:"workspaceId"`
	WebhookID   string           `json:"webhookId"`
}

type linkData struct {
	WorkspaceID   auth.WorkspaceID `json:"workspaceId"`
	Link          linkBody         `json:"link"`
	ChangedFields []string         `json:"changedFields,omitempty"`
}

type linkBody struct {
	ID         string      `json:"id"`
	Revision   int64       `json:"revision"`
	ShortURL   string      `json:"shortUrl"`
	Domain     string      `json:"domain"`
	Code       string      `json:"code"`
	Codes      []string    `json:"codes"`
	URL        string      `json:"url"`
	Title      *string     `json:"title"`
	Tags       []string    `json:"tags"`
	ExternalID *string     `json:"externalId"`
	Metadata   link.JSON   `json:"metadata"`
	Status     link.Status `json:"status"`
	Broken     bool        `json:"broken"`
	Blocks     []blockBody `json:"blocks"`
	StartsAt   *time.Time  `json:"startsAt"`
	ExpiresAt  *time.Time  `json:"expiresAt"`
	MaxClicks  *int        `json:"maxClicks"`
	CreatedAt  time.Time   `json:"createdAt"`
	UpdatedAt  time.Time   `json:"updatedAt"`
}

type blockBody struct {
	Source link.Source `json:"source"`
	Reason string      `json:"reason"`
}

type clicksData struct {
	WorkspaceID auth.WorkspaceID `json:"workspaceId"`
	// Clicks holds encoded [clickBody] values, so that a batch can be cut by size.
	Clicks []json.RawMessage `json:"clicks"`
}

type clickBody struct {
	Cursor     string    `json:"cursor"`
	At         time.Time `json:"at"`
	Bot        bool      `json:"bot"`
	LinkID     string    `json:"linkId"`
	Code       string    `json:"code"`
	ExternalID *string   `json:"externalId"`
	Metadata   link.JSON `json:"metadata"`
	click.Labels
}

type conversionData struct {
	WorkspaceID auth.WorkspaceID `json:"workspaceId"`
	Conversion  conversionBody   `json:"conversion"`
	Click       convertedClick   `json:"click"`
}

type conversionBody struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	ExternalID string    `json:"externalId"`
	Amount     *int64    `json:"amount"`
	Currency   *string   `json:"currency"`
	At         time.Time `json:"at"`
}

type convertedClick struct {
	At         time.Time `json:"at"`
	LinkID     string    `json:"linkId"`
	ShortURL   string    `json:"shortUrl"`
	ExternalID *string   `json:"externalId"`
	Metadata   link.JSON `json:"metadata"`
	click.Labels
}

func encode(event Event, at time.Time, data any) (string, error) {
	return marshal(envelope{Type: event, Timestamp: at.UTC(), Data: data})
}

// marshal encodes JSON without HTML escaping, so that the & in a URL stays readable in the log.
func marshal(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("encode a webhook payload: %w", err)
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

func linkDataOf(event link.Event) linkData {
	l := event.Link
	body := linkBody{
		ID: l.ID.Public(), Revision: l.Revision, ShortURL: l.ShortURL, Domain: l.Domain, Code: l.Code, Codes: l.Codes,
		URL: l.URL, Title: ptr.OrNil(l.Title), Tags: append([]string{}, l.Tags...),
		ExternalID: ptr.OrNil(l.ExternalID), Metadata: l.Metadata,
		Status: l.Status(event.At), Broken: l.Broken, Blocks: make([]blockBody, len(l.Blocks)),
		StartsAt: ptr.OrNil(l.StartsAt.UTC()), ExpiresAt: ptr.OrNil(l.ExpiresAt.UTC()), MaxClicks: ptr.OrNil(l.MaxClicks),
		CreatedAt: l.CreatedAt.UTC(), UpdatedAt: l.UpdatedAt.UTC(),
	}
	for i, block := range l.Blocks {
		body.Blocks[i] = blockBody{Source: block.Source, Reason: block.Reason}
	}
	if event.Kind == link.EventDeleted {
		body.Status = link.Deleted
	}
	return linkData{WorkspaceID: l.Workspace, Link: body, ChangedFields: event.Fields}
}

func clickBodyOf(entry stats.Entry) clickBody {
	return clickBody{
		Cursor: entry.Cursor, At: entry.At.UTC(), Bot: entry.Bot,
		LinkID: entry.Link.Public(), Code: entry.Code, ExternalID: ptr.OrNil(entry.ExternalID), Metadata: entry.Metadata,
		Labels: entry.Labels,
	}
}

func conversionDataOf(e conversion.Entry) conversionData {
	return conversionData{
		WorkspaceID: e.Workspace,
		Conversion: conversionBody{
			ID: e.ID, Name: e.Name, ExternalID: e.ExternalID, Amount: e.Amount(), Currency: ptr.OrNil(e.Money.Currency), At: e.At.UTC(),
		},
		Click: convertedClick{
			At: e.ClickedAt.UTC(), LinkID: e.Link.Public(), ShortURL: e.Of.ShortURL, ExternalID: ptr.OrNil(e.Of.ExternalID), Metadata: e.Of.Metadata,
			Labels: e.Labels,
		},
	}
}
