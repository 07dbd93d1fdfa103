package importer

import (
	"time"

	"hopline/internal/integration/importer/formats"
	"hopline/internal/link/imports"
	"hopline/internal/platform/fault"
)

// ID names an import.
type ID string

// Kind says what a file's rows are.
type Kind = formats.Kind

// The kinds.
const (
	Links  = formats.Links
	Clicks = formats.Clicks
)

// Status says how far an import is. The values are part of the public API.
type Status string

// The statuses.
const (
	// Uploaded waits for [Service.Start].
	Uploaded  Status = "UPLOADED"
	Queued    Status = "QUEUED"
	Running   Status = "RUNNING"
	Done      Status = "DONE"
	Failed    Status = "FAILED"
	Cancelled Status = "CANCELLED"
)

// Finished reports whether a run has ended, in whichever way.
func (s Status) Finished() bool { return s == Done || s == Failed || s == Cancelled }

// Conflict says what to do with a row whose code is taken. The values are part of the public API.
type Conflict string

// The choices.
const (
	Skip Conflict = "SKIP"
	// Update changes the workspace's own link. It needs the scope to change links.
	Update  Conflict = "UPDATE"
	NewCode Conflict = "NEW_CODE"
)

// Settings say how to run an import. The zero value takes what was detected, and skips conflicts.
type Settings struct {
	DryRun     bool     `bson:"dryRun,omitempty"`
	OnConflict Conflict `bson:"onConflict,omitempty"`
	// LiftRestrictions is as in [link.ImportOptions].
	LiftRestrictions bool `bson:"liftRestrictions,omitempty"`
	// Mapping overrides the detected column of some fields.
	Mapping []Assignment `bson:"mapping,omitempty"`
	// Domain is the domain of every imported link. If it is empty, a link keeps the domain in its row if
	// the workspace has verified that, and otherwise gets the default domain.
	Domain string `bson:"domain,omitempty"`
	// DateOrder is "DMY", "MDY" or "YMD", for dates like 03/04/24. When empty, the file must show which.
	DateOrder string `bson:"dateOrder,omitempty"`
	// TimeZone is the IANA name for times that have no offset. Empty means UTC.
	TimeZone string `bson:"timeZone,omitempty"`
	// Encoding is a WHATWG label. Empty means the one that the file was uploaded with, or else UTF-8.
	Encoding string `bson:"encoding,omitempty"`
	// Tags are added to every link.
	Tags []string `bson:"tags,omitempty"`
}

// Assignment says which column holds a field of a link. An empty Column leaves the field out.
type Assignment struct {
	Field  string `bson:"field"`
	Column string `bson:"column"`
}

// Import is an uploaded file, and its latest run.
type Import struct {
	ID       ID      `bson:"_id"`
	Kind     Kind    `bson:"kind"`
	FileName string  `bson:"fileName"`
	Size     int64   `bson:"size"`
	Status   Status  `bson:"status"`
	Preview  Preview `bson:"preview"`
	// Settings are zero before the first run.
	Settings Settings `bson:"settings"`
	// TotalRows is zero until the worker has read the file through.
	TotalRows int64  `bson:"totalRows"`
	Counts    Counts `bson:"counts"`
	// Remarks say what the run leaves out of the file as a whole.
	Remarks []string `bson:"remarks,omitempty"`
	// Failure says why the import is [Failed].
	Failure string `bson:"failure,omitempty"`
	// FailureFields are the settings to change before the next run, or "file", named as in [fault.Error.Field].
	FailureFields []string `bson:"failureFields,omitempty"`
	// WaitingUntil is set while the import waits for the quota of whoever started it.
	WaitingUntil time.Time `bson:"waitingUntil,omitempty"`
	CreatedAt    time.Time `bson:"createdAt"`
	// StartedAt and FinishedAt are zero until then.
	StartedAt  time.Time `bson:"startedAt,omitempty"`
	FinishedAt time.Time `bson:"finishedAt,omitempty"`
	// ExpiresAt is when the file and its reports are deleted, unless it is still running.
	ExpiresAt time.Time `bson:"expiresAt"`
}

// Progress is from 0 to 1.
func (i *Import) Progress() float64 {
	if i.Status == Done {
		return 1
	}
	return float64(i.Counts.Rows()) / float64(max(i.TotalRows, 1))
}

// Counts has the rows so far by outcome. A dry run counts what would happen.
type Counts struct {
	Created int64 `bson:"created"`
	Updated int64 `bson:"updated"`
	// Unchanged rows were there already.
	Unchanged int64 `bson:"unchanged"`
	Skipped   int64 `bson:"skipped"`
	Failed    int64 `bson:"failed"`
}

// Rows returns how many rows have an outcome.
func (c Counts) Rows() int64 { return c.Created + c.Updated + c.Unchanged + c.Skipped + c.Failed }

// Outcome is what became of a row: "CREATED", "UPDATED", "UNCHANGED", "SKIPPED" or "FAILED".
// The values are part of the public API.
type Outcome = imports.Outcome

// Problem says why a row failed or was skipped, or is a remark about a row that was imported.
type Problem struct {
	Line    int        `bson:"-"`
	Outcome Outcome    `bson:"-"`
	Code    fault.Code `bson:"code,omitempty"`
	Field   string     `bson:"field,omitempty"`
	Message string     `bson:"message"`
}
