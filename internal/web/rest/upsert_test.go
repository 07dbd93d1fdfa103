package rest_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/fault"
)

func TestAnUpsertSaysWhatItDid(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const ada = `{"external_id": "ada", "long_url": "https://example.com/", "alias": "ada", "password": "open sesame"}`
	made := a.post("/links/upsert", ada)
	assert.Equal(t, "created", made.is(http.StatusCreated)["outcome"])
	assert.Equal(t, root+"/links/ada", made.Header().Get("Location"))
	assert.Equal(t, "unchanged", a.post("/links/upsert", ada).is(http.StatusOK)["outcome"])

	const shared = `{"external_id": "shared", "long_url": "https://example.com/"}`
	a.post("/links/bulk", `{"links": [`+shared+`, `+shared+`]}`).is(http.StatusOK)
	assert.Equal(t, []string{"external_id"}, a.post("/links/upsert", shared).fails(http.StatusConflict, fault.Conflict, "Several links"))
	assert.Equal(t, []string{"external_id"}, a.post("/links/upsert", `{"long_url": "https://example.com/"}`).fails(http.StatusUnprocessableEntity, fault.Invalid, "external id"))

	got := a.post("/links/bulk/upsert", `{"links": [
		{"external_id": "ada", "long_url": "https://example.com/", "password": null}, `+shared+`, {"external_id": "new", "long_url": "https://example.com/"}
	]}`).is(http.StatusOK)
	assert.Equal(t, []string{"updated", "", "created"}, column(got["results"], "outcome"))
	assert.Equal(t, false, a.get("/links/ada").is(http.StatusOK)["has_password"])
}
