package rest

import (
	"cmp"
	"strings"
	"time"

	"hopline/internal/integration/importer"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
	"hopline/internal/web/middleware"
)

type importBody struct {
	ID            importer.ID  `json:"id"`
	FileName      string       `json:"file_name"`
	Size          int64        `json:"size"`
	Kind          string       `json:"kind"`
	Status        string       `json:"status"`
	Preview       previewBody  `json:"preview"`
	Settings      settingsBody `json:"settings"`
	TotalRows     int64        `json:"total_rows"`
	Progress      float64      `json:"progress"`
	Counts        countsBody   `json:"counts"`
	Remarks       []string     `json:"remarks"`
	Failure       *string      `json:"failure"`
	FailureFields []string     `json:"failure_fields,omitempty"`
	WaitingUntil  *time.Time   `json:"waiting_until"`
	CreatedAt     time.Time    `json:"created_at"`
	StartedAt     *time.Time   `json:"started_at"`
	FinishedAt    *time.Time   `json:"finished_at"`
	ExpiresAt     time.Time    `json:"expires_at"`
}

type previewBody struct {
	Source    *string          `json:"source"`
	Columns   []string         `json:"columns"`
	Mapping   []assignmentBody `json:"mapping"`
	Rows      [][]string       `json:"rows"`
	Encodings []readingBody    `json:"encodings,omitempty"`
}

type readingBody struct {
	Encoding string   `json:"encoding"`
	Cells    []string `json:"cells"`
}

type settingsBody struct {
	DryRun           bool             `json:"dry_run"`
	OnConflict       string           `json:"on_conflict"`
	LiftRestrictions bool             `json:"lift_restrictions,omitempty"`
	Mapping          []assignmentBody `json:"mapping,omitempty"`
	Domain           string           `json:"domain,omitempty"`
	DateOrder        string           `json:"date_order,omitempty"`
	TimeZone         string           `json:"time_zone,omitempty"`
	Encoding         string           `json:"encoding,omitempty"`
	Tags             []string         `json:"tags,omitempty"`
}

type assignmentBody struct {
	Field  string `json:"field"`
	Column string `json:"column"`
}

type countsBody struct {
	Created   int64 `json:"created"`
	Updated   int64 `json:"updated"`
	Unchanged int64 `json:"unchanged"`
	Skipped   int64 `json:"skipped"`
	Failed    int64 `json:"failed"`
}

type rowProblemBody struct {
	Line    int         `json:"line"`
	Outcome string      `json:"outcome"`
	Code    *fault.Code `json:"code"`
	Field   *string     `json:"field"`
	Detail  string      `json:"detail"`
}

func showImport(i *importer.Import) importBody {
	rows := make([][]string, len(i.Preview.Rows))
	for n, row := range i.Preview.Rows {
		rows[n] = append([]string{}, row...)
	}
	var readings []readingBody
	for _, reading := range i.Preview.Readings() {
		readings = append(readings, readingBody{string(reading.Encoding), reading.Cells})
	}
	var failureFields []string
	for _, field := range i.FailureFields {
		failureFields = append(failureFields, middleware.SnakeCase(field))
	}
	return importBody{
		ID: i.ID, Kind: lower(i.Kind), FileName: i.FileName, Size: i.Size, Status: lower(i.Status),
		Preview: previewBody{
			Source: ptr.OrNil(lower(i.Preview.Source)), Columns: append([]string{}, i.Preview.Columns...),
			Mapping: showMapping(i.Preview.Mapping), Rows: rows, Encodings: readings,
		},
		Settings: settingsBody{
			DryRun: i.Settings.DryRun, OnConflict: lower(cmp.Or(i.Settings.OnConflict, importer.Skip)), LiftRestrictions: i.Settings.LiftRestrictions,
			Mapping: showMapping(i.Settings.Mapping), Domain: i.Settings.Domain,
			DateOrder: lower(i.Settings.DateOrder), TimeZone: i.Settings.TimeZone, Encoding: i.Settings.Encoding, Tags: i.Settings.Tags,
		},
		TotalRows: i.TotalRows, Progress: i.Progress(), Counts: countsBody(i.Counts), Remarks: append([]string{}, i.Remarks...),
		Failure: ptr.OrNil(i.Failure), FailureFields: failureFields, WaitingUntil: ptr.OrNil(i.WaitingUntil.UTC()),
		CreatedAt: i.CreatedAt.UTC(), StartedAt: ptr.OrNil(i.StartedAt.UTC()), FinishedAt: ptr.OrNil(i.FinishedAt.UTC()),
		ExpiresAt: i.ExpiresAt.UTC(),
	}
}

func showMapping(mapping []importer.Assignment) []assignmentBody {
	shown := make([]assignmentBody, len(mapping))
	for i, m := range mapping {
		shown[i] = assignmentBody{middleware.SnakeCase(m.Field), m.Column}
	}
	return shown
}

func showRowProblem(p importer.Problem) rowProblemBody {
	return rowProblemBody{p.Line, lower(p.Outcome), ptr.OrNil(p.Code), ptr.OrNil(middleware.SnakeCase(p.Field)), p.Message}
}

func lower[T ~string](value T) string { return strings.ToLower(string(value)) }
