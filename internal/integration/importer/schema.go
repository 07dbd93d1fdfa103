package importer

import (
	"net/netip"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/platform/mongodb"
)

const (
	// importsName holds one record for each file. It is small and stays unsharded.
	importsName = "imports"
	// chunksName holds the files. Shard key: hashed _id.
	chunksName = "import_pieces"
	// reportsName holds the outcomes of each batch of rows. Shard key: hashed import.
	reportsName = "import_reports"
)

// Schema holds imports, their files and their outcomes.
var Schema = mongodb.Schema{Name: "transfer", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: importsName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("status", "dueAt")},
			{Keys: mongodb.Keys("expiresAt")},
		}},
		mongodb.Collection{Name: chunksName},
		mongodb.Collection{Name: reportsName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("import", "run", "troubled", "first")}}},
	),
	mongodb.Create(mongodb.Collection{Name: importsName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("account", "bytes")},
		{Keys: mongodb.Keys("pastRuns.run"), Options: options.Index().SetSparse(true)},
	}}),
	{Run: recordGuessedEncodings},
	{Run: recordKinds},
}, ShardKeys: mongodb.ByID(chunksName).And(reportsName, mongodb.Hashed("import"))}

// hidden is the internal status of an import whose file is incomplete, because it is being uploaded or deleted.
const hidden Status = "HIDDEN"

var (
	active = []Status{Queued, Running}
	idle   = []Status{Uploaded, Done, Failed, Cancelled}
)

// storedImport is an import's MongoDB document.
type storedImport struct {
	Import    `bson:",inline"`
	Workspace auth.WorkspaceID `bson:"workspace"`

	// Key decrypts the chunks of a file that was stored before it could be seen to have no visitors' addresses.
	// It is stored only once that is known, so a refused file is never readable in the database or its log.
	Key []byte `bson:"key,omitempty"`

	// Uploader is the ID of the caller who uploaded the file. It is missing from older documents.
	Uploader string `bson:"uploader,omitempty"`
	// Account is the uploader's account, and Budget is its quota in bytes. Both are missing from older documents.
	Account string `bson:"account,omitempty"`
	Budget  int64  `bson:"budget,omitempty"`
	// Bytes is all that the import stores, and RunBytes the part that its latest run has added.
	Bytes    int64 `bson:"bytes"`
	RunBytes int64 `bson:"runBytes,omitempty"`
	// PastRuns are the earlier runs that the sweep has yet to delete.
	PastRuns []pastRun `bson:"pastRuns,omitempty"`

	// Run is a random id that is set by each start. It is stored in the links and reports that the run creates.
	Run     int64   `bson:"run,omitempty"`
	Starter starter `bson:"starter"`
	// Layout is nil until the run has surveyed the file.
	Layout *formats.Layout `bson:"plan,omitempty"`

	// Holder is the token of a worker's claim, which lasts until DueAt. After that, any worker may claim the import.
	Holder string    `bson:"holder,omitempty"`
	DueAt  time.Time `bson:"dueAt,omitempty"`
	// Stalls counts the claims since the last progress.
	Stalls int `bson:"stalls,omitempty"`

	// memory is the most bytes that one reader of the file has reserved. Readers run one after another, and share it.
	memory int
}

type pastRun struct {
	Run   int64 `bson:"run"`
	Bytes int64 `bson:"bytes"`
}

// starter holds what a run needs of the caller who started it. StandIn is a pseudonym for their IP address.
type starter struct {
	ID           string       `bson:"id"`
	Name         string       `bson:"name"`
	Scopes       []auth.Scope `bson:"scopes"`
	Account      string       `bson:"account"`
	LinksPerHour int          `bson:"linksPerHour"`
	EditsPerHour int          `bson:"editsPerHour,omitempty"`
	StandIn      string       `bson:"standIn,omitempty"`
}

func starterOf(caller auth.Caller) starter {
	return starter{caller.ID, caller.Name, caller.Scopes, caller.Quota.Account, caller.Quota.LinksPerHour, caller.Quota.BackgroundEdits(), caller.PseudonymousAddress()}
}

func (s *storedImport) caller() auth.Caller {
	address, _ := netip.ParseAddr(s.Starter.StandIn) // An empty string gives the zero address.
	return auth.Caller{
		ID: s.Starter.ID, Name: s.Starter.Name, Workspace: s.Workspace, Scopes: s.Starter.Scopes, Address: address,
		Quota: auth.Quota{Account: s.Starter.Account, LinksPerHour: s.Starter.LinksPerHour, EditsPerHour: s.Starter.EditsPerHour, ByAddress: address.IsValid()},
	}
}
