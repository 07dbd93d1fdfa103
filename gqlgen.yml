# `make generate` rebuilds graph/generated from this file and the schema.
# There is no `resolver` section: the resolvers are written by hand, one file per subject.
schema: [schema.graphqls]

exec:
  package: generated
  filename: graph/generated/exec.go
  worker_limit: 4 # Without it each item of each list has a goroutine at once.
model:
  package: generated
  filename: graph/generated/models.go

skip_mod_tidy: true
skip_validation: true
omit_complexity: true # graph/cost.go works from the query alone.
omit_enum_json_marshalers: true
omit_gqlgen_version_in_file_notice: true
omit_resolver_fields: true
omit_root_models: true
omit_slice_element_pointers: true

# A field with a resolver costs a goroutine, so only those that do work of their own have one.
models:
  DateTime: { model: hopline/graph/scalar.DateTime }
  Int: { model: hopline/graph/scalar.Int }
  JSON: { model: hopline/graph/scalar.JSON }
  Count: { model: github.com/99designs/gqlgen/graphql.Int64 }

  Link:
    extraFields:
      Loader: { type: hopline/graph/loader.Link }
      Imported: { type: int64 }
    fields:
      clickCount: &resolved { resolver: true }
      importedClicks: *resolved
      firstClickedAt: *resolved
      lastClickedAt: *resolved
      stats: *resolved
  LinkConnection:
    extraFields:
      Filter: { type: hopline/internal/link/search.Filter }
    fields:
      totalCount: *resolved
  Click: { model: hopline/graph/model.Click }
  ClickFilter: { model: hopline/internal/click/stats.Filter }
  Slice: { model: hopline/internal/click/stats.Slice }
  Stats:
    model: hopline/graph/model.Stats
    fields:
      timeline: *resolved
      referrers: &breakdown { fieldName: FirstSlices }
      devices: &shortBreakdown { fieldName: AllSlices }
      browsers: *breakdown
      operatingSystems: *breakdown
      countries: *breakdown
      cities: *breakdown
      sources: *shortBreakdown
      variants: *breakdown
  Bundle:
    extraFields:
      Stored: { type: "*hopline/internal/link/bundle.Bundle" }
    fields:
      links: *resolved
      stats: *resolved
  Viewer:
    fields:
      user: *resolved
  ReviewCase: &inWorkspace
    fields:
      workspaceName: *resolved
  Takedown: *inWorkspace
  InspectedLink: *inWorkspace
  Domain: *inWorkspace
  AuditEntry:
    fields:
      targetName: *resolved
      workspaceName: *resolved

  # As maps, these tell null from absent, and go to the core by the names of their fields.
  CreateLinkInput: &byName { model: "map[string]interface{}" }
  UpdateLinkInput: *byName
  UpdateDomainInput:
    fields:
      rootUrl: &omittable { omittable: true }
      notFoundUrl: *omittable
      appleAppSiteAssociation: *omittable
      assetLinks: *omittable
