package rest_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/integration/importer"
	"hopline/internal/platform/fault"
)

const sampleFile = "url,code,clicks\nhttps://example.com/1,one,7\nftp://example.com/2,two,\nftp://example.com/3,three,\n"

func (a *api) sendingFiles() *api { return a.with("Content-Type", "application/octet-stream") }

// started uploads a file, starts its import, and returns the id.
func (a *api) started(file, settings string) string {
	id := a.sendingFiles().post("/imports", file).is(http.StatusCreated)["id"].(string)
	a.post("/imports/"+id+"/start", settings).is(http.StatusAccepted)
	return id
}

// imported also does the worker's part.
func (a *api) imported(file, settings string) string {
	id := a.started(file, settings)
	testenv.Eventually(a.t, "the import ends", func() bool {
		for _, job := range a.imports.Jobs() {
			require.NoError(a.t, job.Run(a.t.Context(), nil))
		}
		return a.get("/imports/" + id).is(http.StatusOK)["finished_at"] != nil
	})
	return id
}

func (a *api) upload(change func(*http.Request)) answer {
	got, r := answer{httptest.NewRecorder(), a.t}, a.sendingFiles().request(http.MethodPost, "/imports", sampleFile)
	change(r)
	a.handler.ServeHTTP(got.ResponseRecorder, r)
	return got
}

func TestAnUploadIsPreviewedAndWaitsToBeStarted(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	got := a.sendingFiles().post("/imports?file_name=old.csv", sampleFile)
	made := got.is(http.StatusCreated)
	assert.Equal(t, []any{"uploaded", "old.csv", float64(len(sampleFile))}, []any{made["status"], made["file_name"], made["size"]})
	assert.Equal(t, root+"/imports/"+made["id"].(string), got.Header().Get("Location"))
	assert.ElementsMatch(t, []string{"url", "code", "clicks"}, column(made["preview"].(map[string]any)["mapping"], "field"))
	assert.Equal(t, []string{"old.csv"}, column(a.get("/imports").is(http.StatusOK)["data"], "file_name"))
	assert.Empty(t, a.as(stranger).get("/imports").is(http.StatusOK)["data"])
}

func TestAnImportGivesItsCountsProblemsAndRows(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	path := "/imports/" + a.imported(sampleFile, `{"tags": ["moved"]}`)
	assert.Equal(t, map[string]any{"created": 1.0, "updated": 0.0, "unchanged": 0.0, "skipped": 0.0, "failed": 2.0}, a.get(path).is(http.StatusOK)["counts"])
	made := a.get("/links/one").is(http.StatusOK)
	assert.Equal(t, []any{[]any{"moved"}, 7.0, 0.0}, []any{made["tags"], made["imported_clicks"], made["click_count"]})
	assert.NotContains(t, a.as("links:read").get("/links/one").is(http.StatusOK), "imported_clicks")

	first := a.get(path + "/problems?limit=1").is(http.StatusOK)
	second := a.get(path + "/problems?cursor=" + first["next_cursor"].(string)).is(http.StatusOK)
	assert.Equal(t, []string{"INVALID_URL"}, column(first["data"], "code"))
	assert.EqualValues(t, 4, second["data"].([]any)[0].(map[string]any)["line"])
	assert.Nil(t, second["next_cursor"])

	result := a.get(path + "/result")
	assert.Equal(t, "attachment; filename=result.csv", result.Header().Get("Content-Disposition"))
	assert.Contains(t, result.Body.String(), "https://go.example/shorts/one")
	assert.Equal(t, 2, strings.Count(a.get(path+"/errors").Body.String(), "INVALID_URL"))

	a.send(http.MethodDelete, path, "").is(http.StatusNoContent)
	a.get(path+"/result").fails(http.StatusNotFound, fault.NotFound, "no import")
}

func TestAMappingNamesFieldsInThisAPIsSpelling(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id := a.imported("url,code,Ours,When\nhttps://example.com/,one,k17,03/04/2024\n",
		`{"mapping": [{"field": "external_id", "column": "Ours"}, {"field": "createdAt", "column": "When"}], "date_order": "dmy"}`)
	made := a.get("/links/one").is(http.StatusOK)
	assert.Equal(t, []any{"k17", "2024-04-03T00:00:00Z"}, []any{made["external_id"], made["created_at"]})

	fields := a.post("/imports/"+id+"/start", `{"on_conflict": "merge", "mapping": [{"field": "colour"}]}`).
		fails(http.StatusUnprocessableEntity, fault.Invalid, "skip, update or new_code")
	assert.Equal(t, []string{"on_conflict", "mapping[0].field"}, fields)
}

func TestAFormHoldsTheFileAndNothingElse(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	send := func(parts ...string) answer {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for _, name := range parts {
			part, err := form.CreateFormFile(name, "old.csv")
			require.NoError(t, err)
			_, err = io.WriteString(part, sampleFile)
			require.NoError(t, err)
		}
		require.NoError(t, form.Close())
		return a.with("Content-Type", form.FormDataContentType()).sendLoosely(http.MethodPost, "/imports", body.String())
	}
	made := send("file").is(http.StatusCreated)
	assert.Equal(t, []any{"old.csv", float64(len(sampleFile))}, []any{made["file_name"], made["size"]})
	for _, parts := range [][]string{{}, {"other"}, {"file", "file"}} {
		send(parts...).fails(http.StatusUnprocessableEntity, fault.BadRequest, "one part")
	}
}

func TestAFileMayBeLargerThanOtherBodiesButMustArriveWhole(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.upload(func(r *http.Request) { r.ContentLength = importer.MaxFile + 1 }).fails(http.StatusRequestEntityTooLarge, fault.BadRequest, "1 GB")
	a.upload(func(r *http.Request) {
		r.Body = io.NopCloser(io.MultiReader(r.Body, iotest.ErrReader(io.ErrUnexpectedEOF)))
	}).fails(http.StatusUnprocessableEntity, fault.BadRequest, "broke off")
	assert.Empty(t, a.get("/imports").is(http.StatusOK)["data"])

	large := strings.Repeat("https://example.com/"+strings.Repeat("a", 1003)+"\n", 17<<10)
	assert.EqualValues(t, 17<<20, a.sendingFiles().sendLoosely(http.MethodPost, "/imports", large).is(http.StatusCreated)["size"])
}
