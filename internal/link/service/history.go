package service

import (
	"context"
	"strconv"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const versionCursor = "v"

// History returns a page of a link's versions, newest first, down to its creation.
func (s *Service) History(ctx context.Context, caller auth.Caller, id link.ID, request paging.Request) (paging.Page[store.Version], error) {
	var page paging.Page[store.Version]
	if err := caller.Require(auth.ReadLinks); err != nil {
		return page, err
	}
	if err := request.CheckSize(); err != nil {
		return page, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.store.FindLive(ctx, caller.Workspace, id, nil)
	if err != nil {
		return page, err
	}
	if err := admission.UseMemoryForStored(ctx, d.Size); err != nil {
		return page, err
	}
	below, err := parseVersionCursor(request.After, d.Revision)
	if err != nil {
		return page, err
	}
	versions, err := s.store.Versions(ctx, d, below, request.First+1)
	if err != nil {
		return page, err
	}
	page.Items, page.More = versions[:min(len(versions), request.First)], len(versions) > request.First
	for _, v := range page.Items {
		page.Cursors = append(page.Cursors, versionCursor+strconv.FormatInt(v.Revision, 36))
	}
	return page, nil
}

// parseVersionCursor returns the revision below which a page begins.
func parseVersionCursor(cursor string, latest int64) (int64, error) {
	if cursor == "" {
		return latest + 1, nil
	}
	digits, marked := strings.CutPrefix(cursor, versionCursor)
	revision, err := strconv.ParseInt(digits, 36, 64)
	if !marked || err != nil || revision < 1 || revision > latest {
		return 0, paging.ErrCursor
	}
	return revision, nil
}
