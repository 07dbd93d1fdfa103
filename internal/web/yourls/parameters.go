package yourls

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// maxBody has room for the longest URL with every byte escaped. It is small because the key is
// in the body, which is therefore read before the guard knows the caller.
const maxBody = 32 << 10

// callParameter finds a parameter that only a call has, also in a query or a form that does not parse.
var callParameter = regexp.MustCompile(`(?i)(^|[?&;]|name="?|")(action|signature|username)("|=|\r)`)

// IsCall reports whether a request to a path that [Has] accepts is for the API. Any other is a visit, since a link
// may have that alias. It leaves the body to be read again.
func IsCall(r *http.Request) bool {
	body, err := peekBody(r)
	text := r.URL.Path + "?" + r.URL.RawQuery + "&" + string(body)
	decoded, _ := url.QueryUnescape(text) // It is empty if the text is malformed.
	return err != nil || callParameter.MatchString(text) || callParameter.MatchString(decoded)
}

var errTooLarge = errors.New("the body is too large")

func peekBody(r *http.Request) ([]byte, error) {
	if r.Method != http.MethodPost {
		return nil, nil
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
	if len(body) > maxBody {
		return nil, errTooLarge
	}
	return body, err
}

// readParameters returns those of the query and the form, of which the form's win, as in PHP.
// With a refusal it still returns what it could read, which may say the format.
func readParameters(r *http.Request) (url.Values, *middleware.Refusal) {
	parameters, queryErr := parse(r.URL.RawQuery)
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		return parameters, middleware.BadRequest("Call the API with GET or POST.")
	}
	body, err := peekBody(r)
	if errors.Is(err, errTooLarge) {
		return parameters, middleware.Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "The request body is over %d KB.", maxBody>>10)
	}
	form, formErr := parseForm(r.Header.Get("Content-Type"), body)
	maps.Copy(parameters, form)
	if cmp.Or(queryErr, err, formErr) != nil {
		return parameters, middleware.BadRequest("The parameters are malformed. Send them in the query or as a form, and write a percent sign as %%25.")
	}
	for name := range parameters {
		if !utf8.ValidString(parameters.Get(name)) {
			return parameters, middleware.BadRequest("A parameter is not UTF-8.")
		}
	}
	return parameters, nil
}

// parse takes a semicolon as PHP does, for a part of the value.
func parse(query string) (url.Values, error) {
	return url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
}

func parseForm(contentType string, body []byte) (url.Values, error) {
	mediaType, options, _ := mime.ParseMediaType(contentType)
	if mediaType != "multipart/form-data" || len(body) == 0 {
		return parse(string(body))
	}
	// The whole body fits in that memory, so no file is written.
	form, err := multipart.NewReader(bytes.NewReader(body), options["boundary"]).ReadForm(maxBody)
	if err != nil {
		return nil, err
	}
	return form.Value, nil
}
