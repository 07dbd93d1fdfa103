package ledger

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
)

// linkFacts is what marking a link's clicks takes.
type linkFacts struct {
	firstPerson int64
	erased      bool
	// workspace is empty for a link without a head.
	workspace auth.WorkspaceID
	// marks are those of any click but the first.
	marks click.Code
}

// Mark gives their [click.Marks] to those of a workspace's clicks that have none, and anonymises those of
// erased links. The clicks must already be in their links' streams.
func (l *Ledger) Mark(ctx context.Context, clicks *click.List) error {
	_, err := l.mark(ctx, clicks)
	return err
}

// mark is [Ledger.Mark], and returns what it has read of the links.
func (l *Ledger) mark(ctx context.Context, clicks *click.List) (map[link.ID]*linkFacts, error) {
	if !slices.ContainsFunc(clicks.Rows, func(r click.Row) bool { return r.Codes[click.MarksColumn] == 0 }) {
		return nil, nil
	}
	codes := map[click.Marks]click.Code{}
	codeOf := func(marks click.Marks) click.Code {
		if codes[marks] == 0 {
			codes[marks] = clicks.NewCode(string(marks))
		}
		return codes[marks]
	}
	untagged := codeOf(click.NewMarks(nil))

	links := map[link.ID]*linkFacts{}
	factsOf := click.ByColumn(clicks, click.LinkColumn, func(id string) *linkFacts {
		if links[link.ID(id)] == nil {
			links[link.ID(id)] = &linkFacts{marks: untagged}
		}
		return links[link.ID(id)]
	})
	type unmarkedRow struct {
		*click.Row
		link *linkFacts
	}
	var unmarked []unmarkedRow
	for i := range clicks.Rows {
		if r := &clicks.Rows[i]; r.Codes[click.MarksColumn] == 0 {
			unmarked = append(unmarked, unmarkedRow{r, factsOf(r)})
		}
	}

	var unknown []link.ID // Their heads are of an earlier release.
	fields := options.Find().SetProjection(mongodb.Keys("firstPerson", "erased", "marks", "workspace"))
	err := l.eachHead(ctx, OfLinks(slices.Sorted(maps.Keys(links))), fields, func(head *Head) error {
		facts := links[link.ID(head.Stream)]
		facts.workspace = head.Workspace
		if facts.firstPerson, facts.erased = head.FirstPerson, head.Erased; head.Marks != nil {
			facts.marks = codeOf(click.Marks(head.Marks))
		} else {
			unknown = append(unknown, link.ID(head.Stream))
		}
		return nil
	})
	if err == nil {
		err = l.Links.EachOrigin(ctx, unknown, func(origin totals.Origin) { links[origin.ID].marks = codeOf(click.NewMarks(origin.Tags)) })
	}
	if err != nil {
		return nil, err
	}

	for _, r := range unmarked {
		switch r.Codes[click.MarksColumn] = r.link.marks; {
		case r.link.erased && r.link.isStray(clicks, r.Row):
			// It needs its link until it is in the right workspace, and is marked again there.
		case r.link.erased:
			anonymise(r.Row, untagged)
		case r.At == r.link.firstPerson && !r.Bot:
			r.Codes[click.MarksColumn] = codeOf(click.Marks(clicks.Text(r.link.marks)).AsFirst())
		}
	}
	return links, nil
}

// TrueFirsts returns the time of the first click by a person on each of the workspace's links
// that may have another click, at or after from, which is marked as its first.
func (l *Ledger) TrueFirsts(ctx context.Context, workspace auth.WorkspaceID, from int64) (map[link.ID]int64, error) {
	firsts := map[link.ID]int64{}
	return firsts, mongodb.Each(ctx, l.heads, bson.M{"workspace": workspace, "formerFirst": bson.M{"$gte": max(from, 1)}}, func(head *Head) error {
		firsts[link.ID(head.Stream)] = head.FirstPerson
		return nil
	}, options.Find().SetProjection(mongodb.Keys("firstPerson")))
}
