package rest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"sync"

	"github.com/goccy/go-yaml"
)

//go:embed openapi.yaml
var specYAML []byte

var specJSON = sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(specYAML) })

// openAPI serves the file with the base path in the address of its server.
func (a *api) openAPI(*request) (reply, error) {
	text, err := specJSON()
	if err != nil {
		return reply{}, fmt.Errorf("convert the OpenAPI file: %w", err)
	}
	server := url.URL{Path: a.BasePath + prefix}
	return ok(json.RawMessage(bytes.Replace(text, []byte(`"`+prefix+`"`), []byte(`"`+server.EscapedPath()+`"`), 1))), nil
}
