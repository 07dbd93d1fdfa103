package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
)

// A stray is a click for a workspace that its link has left since. It may have waited in a spool,
// or have come through a cached link.

// isStray reports whether the link's click is one. Only a click that is being folded names a workspace.
func (f *linkFacts) isStray(clicks *click.List, c *click.Row) bool {
	named := auth.WorkspaceID(clicks.Text(c.Codes[click.WorkspaceColumn]))
	return f != nil && f.workspace != "" && named != "" && named != f.workspace
}

// noteStrays records a move for the strays among a round's clicks, which the round then stores like any other.
// An erased workspace stores no clicks, so its strays are forwarded at once.
func (l *Ledger) noteStrays(ctx context.Context, r round, clicks *click.List, links map[link.ID]*linkFacts) error {
	linkOf := click.ByColumn(clicks, click.LinkColumn, func(id string) *linkFacts { return links[link.ID(id)] })
	strays := map[Stream][]click.Row{}
	for i := range clicks.Rows {
		if c := &clicks.Rows[i]; linkOf(c).isStray(clicks, c) {
			from := Stream(clicks.Text(c.Codes[click.WorkspaceColumn]))
			strays[from] = append(strays[from], *c)
		}
	}
	heads, err := l.HeadsWithoutTails(ctx, slices.Collect(maps.Keys(strays)))
	if err != nil {
		return err
	}
	var moves []*move
	var homeless []click.Row
	for stream, rows := range strays {
		if head := heads[stream]; head == nil || !head.Erased {
			moves = append(moves, moveOfStrays(auth.WorkspaceID(stream), clicks, rows))
		} else if head.Round < r.Number {
			homeless = append(homeless, rows...)
		}
	}
	if err := mongodb.InsertMissing(ctx, l.moves, moves); err != nil || homeless == nil {
		return err
	}
	for i := range homeless {
		c := &homeless[i]
		c.Codes[click.WorkspaceColumn], c.Codes[click.MarksColumn] = clicks.NewCode(string(linkOf(c).workspace)), 0
	}
	forwarded := *clicks // The two lists share their texts.
	forwarded.Rows = homeless
	// Every attempt at the round gives the batch the same id.
	id := bson.ObjectID(link.Digest(fmt.Sprint(r.Partition), string(r.Lane), r.Batches[0].Hex()))
	if err := l.Inbox.Forward(ctx, id, &forwarded); !mongo.IsDuplicateKeyError(err) {
		return err
	}
	return nil
}

// moveOfStrays returns a record with a new id, since a repeat of the round may find more strays.
func moveOfStrays(from auth.WorkspaceID, clicks *click.List, rows []click.Row) *move {
	version := bson.NewObjectID()
	m := &move{ID: "strays-" + version.Hex(), Version: version, Move: totals.Move{From: from}}
	for _, c := range rows {
		m.Links, m.Hours = append(m.Links, link.ID(clicks.Text(c.Codes[click.LinkColumn]))), append(m.Hours, Floor(c.At, Hour))
	}
	m.Links, m.Hours = distinct(m.Links), distinct(m.Hours)
	return m
}
