// Package conversion keeps the sign-ups and sales that clicks have led to.
//
// A conversion is one document, whose id follows from its workspace, name and external id. So a repeat is a
// duplicate key, and counts once. It has a copy of its click's dimensions, from the click's id, and so needs
// nothing of the ledger. While MongoDB is down, calls fail within 5 seconds and can be sent again.
package conversion

import (
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

const (
	// collectionName shards on hashed _id.
	collectionName = "conversions"

	byWorkspace, byLink, byUnsent = "workspace", "link", "unsent"
)

var unsent = bson.M{"unsentSince": store.Exists}

// Schema holds the conversions.
var Schema = mongodb.Schema{Name: "conversion", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: collectionName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("workspace", "-at", "-_id"), Options: options.Index().SetName(byWorkspace)},
		{Keys: mongodb.Keys("link", "-at", "-_id"), Options: options.Index().SetName(byLink)},
		{Keys: mongodb.Keys("unsentSince"), Options: options.Index().SetName(byUnsent).SetPartialFilterExpression(unsent)},
	}}),
}, ShardKeys: mongodb.ByID(collectionName)}

// Conversion is one thing that a visitor did after a click.
type Conversion struct {
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Link and ExternalID are empty once the link is erased.
	Link       link.ID `bson:"link,omitempty"`
	ExternalID string  `bson:"externalId,omitempty"`
	Name       string  `bson:"name"`
	// Money has no currency if nothing was paid. A negative amount makes the conversion a refund.
	Money     Money     `bson:",inline"`
	At        time.Time `bson:"at"`
	ClickedAt time.Time `bson:"clickedAt"`
	// Click is a packed row with the rest of what [click.IDs.Read] gave.
	Click []byte `bson:"click"`
	// UnsentSince is when it was recorded, until webhooks have been told.
	UnsentSince time.Time `bson:"unsentSince,omitempty"`
}

// New returns the conversion that a checked input makes of a click, whose Workspace must be set.
func New(from *click.Click, in Input) *Conversion {
	return &Conversion{
		ID: idOf(from.Workspace, in.Name, in.ExternalID), Workspace: from.Workspace, Link: from.Link,
		ExternalID: in.ExternalID, Name: in.Name, Money: in.money(), At: mongodb.Storable(in.At), ClickedAt: time.UnixMilli(from.At).UTC(),
		Click: (&click.Click{Visitor: from.Visitor, Bot: from.Bot, Traits: from.Traits}).Pack(),
	}
}

func idOf(workspace auth.WorkspaceID, name, externalID string) string {
	return hex.EncodeToString(link.Digest(string(workspace), name, externalID))
}

// IsRefund reports whether it only lowers the revenue, and is not counted as a conversion.
func (c *Conversion) IsRefund() bool { return c.Money.Amount < 0 }

// Amount returns nil if nothing was paid.
func (c *Conversion) Amount() *int64 {
	if c.Money.Currency == "" {
		return nil
	}
	return &c.Money.Amount
}

// LoadClick unpacks the conversion's click. It overwrites scratch.
func (c *Conversion) LoadClick(scratch *click.List, into *click.Click) error {
	scratch.Reset()
	if err := scratch.Unpack(click.Packed{Rows: c.Click}, click.Whole); err != nil || len(scratch.Rows) != 1 {
		return errors.Join(fmt.Errorf("conversion %s has no click", c.ID), err)
	}
	scratch.Load(&scratch.Rows[0], into)
	into.At, into.Link = c.ClickedAt.UnixMilli(), c.Link
	return nil
}
