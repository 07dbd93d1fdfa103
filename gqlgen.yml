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
omit_complexity: true # graph/engine/cost.go works from the query alone.
omit_enum_json_marshalers: true
omit_gqlgen_version_in_file_notice: true
omit_resolver_fields: true
omit_root_models: true
omit_slice_element_pointers: true

# A field with a resolver costs a goroutine, so only those that do work of their own have one.
models:
  DateTime: { model: hopline/graph/scalar.DateTime }
  Int: { model: hopline/graph/scalar.Int }
  Amount: { model: hopline/graph/scalar.Amount }
  JSON: { model: hopline/graph/scalar.JSON }
  Count: { model: [github.com/99designs/gqlgen/graphql.Int64, github.com/99designs/gqlgen/graphql.Int] }
  ID:
    model:
      - github.com/99designs/gqlgen/graphql.ID
      - hopline/internal/auth.WorkspaceID
      - hopline/internal/integration/importer.ID
      - hopline/internal/link/domain.ID
  String:
    model:
      - github.com/99designs/gqlgen/graphql.String
      - hopline/internal/integration/sheet.Encoding
      - hopline/internal/platform/fault.Code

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
  Goal: { model: hopline/internal/click/stats.Goal }
  Money: { model: hopline/internal/click/conversion.Money }
  AbTest: { model: hopline/internal/click/abtest.Result }
  AbVariant: { model: hopline/internal/click/abtest.Variant }
  TopLink:
    extraFields:
      Place: { type: hopline/internal/click/stats.TopLink }
    fields:
      conversions: *resolved
      conversionRate: *resolved
      revenue: *resolved
  ReportLink: { model: hopline/graph/model.ReportLink }
  OpenReport:
    model: hopline/internal/click/share.View
    fields:
      stats: *resolved
      links: *resolved
  Stats:
    model: hopline/graph/model.Stats
    fields:
      timeline: *resolved
      breakdown: *resolved
      abTest: *resolved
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
      topLinks: *resolved
  Viewer:
    fields:
      user: *resolved
  ApiKey:
    fields:
      makerEmail: *resolved
  ReviewCase: &inWorkspace
    fields:
      workspaceName: *resolved
  Takedown: *inWorkspace
  InspectedLink: *inWorkspace
  AuditEntry:
    fields:
      targetName: *resolved
      workspaceName: *resolved

  # These are the core's own types. Where such a type has an empty string or a zero time for a
  # field that may be null, graph/engine/execution.go answers null.
  Block:
    model: hopline/internal/link.Block
    fields:
      expiresAt: { fieldName: Until }
  Rule: { model: hopline/internal/link/routing.Rule }
  QueryParameter: { model: hopline/internal/link/routing.Parameter }
  Variant: { model: hopline/internal/link/routing.Variant }
  DeepLinks: { model: hopline/internal/link/routing.DeepLinks }
  DeepLinksInput: { model: hopline/internal/link/routing.DeepLinks }
  Utm: { model: hopline/internal/link/routing.UTM }
  UtmInput: { model: hopline/internal/link/routing.UTM }
  UtmTemplate: { model: hopline/internal/link/utm.Template }
  SocialCard: { model: hopline/internal/link.Card }
  SocialCardInput: { model: hopline/internal/link.Card }
  Tag:
    model: hopline/internal/link/tag.Tag
    fields:
      linkCount: { fieldName: Links }
      stats: *resolved
  TagChange:
    model: hopline/internal/link/tag.Change
    fields:
      tag: { fieldName: From }
  Domain:
    model: hopline/internal/link/domain.Domain
    fields:
      workspaceId: { fieldName: Workspace }
      status: { fieldName: State }
      workspaceName: *resolved
      txtRecord: *resolved
  TimelinePoint: { model: hopline/internal/click/stats.Point }
  ReviewGroup:
    model: hopline/internal/abuse/moderation.Group
    fields:
      workspaceId: { fieldName: Workspace }
  SpamClassifier:
    model: hopline/internal/abuse/moderation.Training
    fields:
      active: { fieldName: Enabled }
      badExamples: { fieldName: Bad }
      goodExamples: { fieldName: Good }
  SkippedListLine: { model: hopline/internal/abuse/blocklist.SkippedLine }
  ProviderBudget:
    model: hopline/internal/abuse/recheck.Budget
    fields:
      error: { fieldName: LastError }
  Import:
    model: hopline/internal/integration/importer.Import
    fields:
      settings: *resolved
  ImportPreview:
    model: hopline/internal/integration/importer.Preview
    fields:
      encodings: { fieldName: Readings }
  ImportEncoding: { model: hopline/internal/integration/sheet.Reading }
  ImportColumn: { model: hopline/internal/integration/importer.Assignment }
  ImportColumnInput: { model: hopline/internal/integration/importer.Assignment }
  ImportCounts: { model: hopline/internal/integration/importer.Counts }
  ImportProblem: { model: hopline/internal/integration/importer.Problem }
  FailedTask:
    model: hopline/internal/platform/queue.Failure
    fields:
      failedAt: { fieldName: At }

  # Only an enum that is never an input may be bound like this, since gqlgen does not check its values.
  BlockSource: { model: hopline/internal/link.Source }
  UnknownCode: { model: hopline/internal/link/unknown.Code }
  DomainStatus: { model: hopline/internal/link/domain.State }
  ImportStatus: { model: hopline/internal/integration/importer.Status }
  ImportKind: { model: hopline/internal/integration/importer/formats.Kind }
  ImportOutcome: { model: hopline/internal/link/imports.Outcome }

  # As maps, these tell null from absent, and go to the core by the names of their fields.
  CreateLinkInput: &byName { model: "map[string]interface{}" }
  UpdateLinkInput: *byName
  UpsertLinkInput: *byName
  UpdateDomainInput:
    fields:
      rootUrl: &omittable { omittable: true }
      notFoundUrl: *omittable
      appleAppSiteAssociation: *omittable
      assetLinks: *omittable
  UpdateWebhookInput:
    fields:
      tag: *omittable
