package shlink

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/tag"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/sliceutil"
)

// tagOrders gives the number that tags are sorted by, before their names.
var tagOrders = map[string]func(tag.Summary) int64{
	"tag":            func(tag.Summary) int64 { return 0 },
	"shortUrlsCount": func(t tag.Summary) int64 { return t.Links },
	"visits":         func(t tag.Summary) int64 { return t.People + t.Bots },
	"nonBotVisits":   func(t tag.Summary) int64 { return t.People },
}

func (a *api) listTags(r *request) (any, error) {
	// A few tags are found without reading their links, however many those are.
	few, err := a.Links.Tags(r.ctx, r.caller, "", paging.Request{First: paging.MaxSize})
	all := sliceutil.Map(few.Items, func(t tag.Tag) tag.Summary { return tag.Summary{Name: t.Name} })
	if err == nil && few.More {
		all, err = a.Links.Summaries(r.ctx, r.caller)
	}
	if err != nil {
		return nil, err
	}
	return pageOfTags(r.query, all, func(t tag.Summary) any { return t.Name }, "tag")
}

func (a *api) tagStats(r *request) (any, error) {
	all, err := a.Links.Summaries(r.ctx, r.caller)
	if err != nil {
		return nil, err
	}
	return pageOfTags(r.query, all, func(t tag.Summary) any {
		return object{"tag": t.Name, "shortUrlsCount": t.Links, "visitsSummary": summaryOf(stats.Count{People: t.People, Bots: t.Bots})}
	}, "tag", "shortUrlsCount", "visits", "nonBotVisits")
}

func pageOfTags(in *input, all []tag.Summary, show func(tag.Summary) any, orders ...string) (any, error) {
	p, term := in.page(everything, math.MaxInt32), strings.ToLower(link.NormalTag(in.text("searchTerm")))
	field, ascending := in.order(true, orders...)
	if err := in.err(); err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(t tag.Summary) bool { return !strings.Contains(strings.ToLower(t.Name), term) })
	slices.SortStableFunc(all, func(a, b tag.Summary) int { return cmp.Compare(tagOrders[field](a), tagOrders[field](b)) })
	if !ascending {
		slices.Reverse(all)
	}
	rest := all[min(p.skip(), len(all)):]
	return paginated("tags", p, sliceutil.Map(rest[:min(p.size, len(rest))], show), len(all))
}

// requireTag refuses a tag that no link carries.
func (a *api) requireTag(r *request, scope auth.Scope, name string) error {
	used, err := a.Links.TagInUse(r.ctx, r.caller, scope, name)
	if err == nil && !used {
		return newProblem(http.StatusNotFound, "tag-not-found", "No link of the workspace has the tag %.80q.", name).with("tag", name)
	}
	return err
}

func (a *api) renameTag(r *request) (any, error) {
	from, to := r.body.required("oldName"), r.body.required("newName")
	if err := r.body.finish(); err != nil {
		return nil, err
	}
	if err := a.requireTag(r, auth.ChangeLinks, from); err != nil || link.NormalTag(from) == link.NormalTag(to) {
		return nil, err
	}
	// Hopline would merge the two, which a user of Shlink does not expect.
	taken, err := a.Links.TagInUse(r.ctx, r.caller, auth.ChangeLinks, to)
	if taken {
		err = newProblem(http.StatusConflict, "tag-conflict", "The tag %q exists already. Choose another name, or merge the two in the dashboard.", to).
			with("oldName", from).with("newName", to)
	}
	if err == nil {
		_, err = a.Links.RenameTag(r.ctx, r.caller, from, to)
	}
	return nil, err
}

func (a *api) deleteTags(r *request) (any, error) {
	tags, invalid := link.CheckTags("tags", r.query.texts("tags"))
	if err := cmp.Or(r.caller.Require(auth.ChangeLinks), r.query.err(), invalid); err != nil {
		return nil, err
	}
	for i, name := range tags {
		_, err := a.Links.RemoveTag(r.ctx, r.caller, name)
		if refusals := fault.All(err); i > 0 && len(refusals) > 0 {
			partly := *refusals[0]
			partly.Message += " The tags before it were removed: " + strings.Join(tags[:i], ", ") + "."
			err = &partly
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}
