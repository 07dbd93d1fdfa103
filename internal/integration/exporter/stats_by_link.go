package exporter

import (
	"cmp"
	"context"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/search"
	"hopline/internal/link/tag"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/sliceutil"
)

var totalsColumns = slices.Concat(
	[]string{"linkId", "shortUrl", "url", "externalId", "clicks", "botClicks", "uniqueVisitors", "title", "tags"}, dimensionColumns[click.UTMSource:click.UTMContent+1])

type exportedTotals struct {
	LinkID         string   `json:"linkId"`
	ShortURL       string   `json:"shortUrl"`
	URL            string   `json:"url"`
	ExternalID     string   `json:"externalId"`
	Clicks         int64    `json:"clicks"`
	BotClicks      int64    `json:"botClicks"`
	UniqueVisitors int64    `json:"uniqueVisitors"`
	Title          string   `json:"title"`
	Tags           []string `json:"tags"`
	// UTM has the values that a visitor of URL gets, whether they are in it or are added to it.
	UTM routing.UTM `json:"utm"`
	earnings
}

func (e exportedTotals) cells() []string {
	utm := e.UTM.Values()
	return append([]string{
		e.LinkID, e.ShortURL, e.URL, e.ExternalID, countCell(&e.Clicks), countCell(&e.BotClicks), countCell(&e.UniqueVisitors), e.Title, formats.JoinList(e.Tags),
	}, utm[:]...)
}

func (r *run) exportByLink(ctx context.Context, query stats.Query) error {
	if err := r.caller.Require(auth.ReadLinks); err != nil {
		return err
	}
	out, err := r.newStatsTable(ctx, query, totalsColumns...)
	if err != nil {
		return err
	}
	query.Want.Visitors = true
	return out.finish(r.eachPageOfLinks(ctx, func(links []*link.Link) error {
		for page := range slices.Chunk(links, paging.MaxSize) {
			if err := r.addTotals(ctx, out, page, query); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (r *run) eachPageOfLinks(ctx context.Context, visit func([]*link.Link) error) error {
	if r.links == nil {
		return search.New(r.opts.Links).Each(ctx, r.caller, search.Filter{Tag: r.Tag}, visit)
	}
	for ids := range slices.Chunk(r.links, paging.MaxSize) {
		bounded, cancel := context.WithTimeout(ctx, timeout)
		found, err := r.opts.Links.FindLiveLinks(bounded, r.caller.Workspace, ids)
		if cancel(); err == nil {
			err = visit(slices.DeleteFunc(sliceutil.Map(ids, func(id link.ID) *link.Link { return found[id] }), func(l *link.Link) bool { return l == nil }))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) addTotals(ctx context.Context, out statsTable, links []*link.Link, query stats.Query) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	queries := sliceutil.Map(links, func(l *link.Link) stats.LinkQuery { return stats.LinkQuery{ID: l.ID, Query: query} })
	reports, errs := r.opts.Analytics.Links(ctx, r.caller, queries)
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for i, l := range links {
		of := reports[i]
		err := out.add(exportedTotals{
			l.ID.Public(), l.ShortURL, l.URL, l.ExternalID, of.Clicks, of.BotClicks, of.UniqueVisitors, l.Title, l.Tags, l.UTMFor(l.URL), r.earnings(of.Tally, of.Clicks),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type exportedTag struct {
	Tag    string `json:"tag"`
	Clicks int64  `json:"clicks"`
	earnings
}

func (e exportedTag) cells() []string { return []string{e.Tag, countCell(&e.Clicks)} }

// exportByTag has a row for each of the workspace's tags. A link with several tags counts in each.
func (r *run) exportByTag(ctx context.Context, query stats.Query) error {
	if r.links != nil || r.Tag != "" {
		return fault.New(fault.BadRequest, "Statistics by tag are of the whole workspace. Name no link, tag or bundle.").On("by")
	}
	out, err := r.newStatsTable(ctx, query, "tag", "clicks")
	if err != nil {
		return err
	}
	for after := ""; ; {
		page, err := tag.New(r.opts.Links).Tags(ctx, r.caller, "", paging.Request{First: paging.MaxSize, After: after})
		for i := 0; err == nil && i < len(page.Items); i++ {
			var of *stats.Report
			if of, err = r.figures(ctx, page.Items[i].Name, query); err == nil {
				after, err = page.Cursors[i], out.add(exportedTag{page.Items[i].Name, of.Clicks, r.earnings(of.Tally, of.Clicks)})
			}
		}
		if err != nil || !page.More {
			return out.finish(err)
		}
	}
}
