package telemetry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const otlpPrefix = "OTEL_EXPORTER_OTLP_"

// Collector is where traces are sent, and how.
type Collector struct {
	url     string
	headers http.Header
	timeout time.Duration
	gzip    bool
	tls     *tls.Config
}

// ReadCollector reads OpenTelemetry's exporter variables. It returns nil if they ask for no traces.
// An error names the variable and never shows its value, which may hold a key.
func ReadCollector(env map[string]string) (*Collector, error) {
	exporter := strings.ToLower(env["OTEL_TRACES_EXPORTER"])
	_, endpoint := otlpSetting(env, "ENDPOINT")
	switch {
	case strings.EqualFold(env["OTEL_SDK_DISABLED"], "true"), exporter == "none", exporter == "" && endpoint == "":
		return nil, nil
	case exporter != "" && exporter != "otlp":
		return nil, errors.New("OTEL_TRACES_EXPORTER: write otlp or none")
	}

	c := &Collector{headers: http.Header{}, timeout: 10 * time.Second, tls: &tls.Config{MinVersion: tls.VersionTLS12}}
	var problems []error
	read := func(setting string, take func(string) error) {
		if name, text := otlpSetting(env, setting); text != "" {
			if err := take(text); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	c.url = "http://localhost:4318/v1/traces"
	read("ENDPOINT", func(text string) error { return c.readEndpoint(text, env[otlpPrefix+"TRACES_ENDPOINT"] != "") })
	read("PROTOCOL", checkProtocol)
	read("HEADERS", c.readHeaders)
	read("TIMEOUT", c.readTimeout)
	read("COMPRESSION", c.readCompression)
	read("CERTIFICATE", c.readRoots)
	read("CLIENT_CERTIFICATE", func(path string) error {
		_, key := otlpSetting(env, "CLIENT_KEY")
		return c.readIdentity(path, key)
	})
	return c, errors.Join(problems...)
}

// otlpSetting prefers the variable for traces to the one for every signal.
func otlpSetting(env map[string]string, setting string) (name, text string) {
	if name = otlpPrefix + "TRACES_" + setting; env[name] == "" {
		name = otlpPrefix + setting
	}
	return name, env[name]
}

func (c *Collector) readEndpoint(text string, whole bool) error {
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return errors.New("write an http or https URL, such as http://localhost:4318")
	}
	if !whole {
		endpoint.Path = cmp.Or(endpoint.Path, "/")
		endpoint = endpoint.JoinPath("v1/traces")
	}
	c.url = endpoint.String()
	return nil
}

func checkProtocol(text string) error {
	if text != "http/protobuf" {
		return errors.New("only http/protobuf is spoken, which a collector usually takes on port 4318")
	}
	return nil
}

func (c *Collector) readHeaders(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		name, escaped, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if name = strings.TrimSpace(name); !found || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errors.New("write name=value pairs with commas between them, and percent-encode the values")
		}
		c.headers.Add(name, value)
	}
	return nil
}

func (c *Collector) readTimeout(text string) error {
	milliseconds, err := strconv.ParseInt(text, 10, 32)
	if err != nil || milliseconds <= 0 {
		return errors.New("write a number of milliseconds above 0")
	}
	c.timeout = time.Duration(milliseconds) * time.Millisecond
	return nil
}

func (c *Collector) readCompression(text string) error {
	if c.gzip = text == "gzip"; !c.gzip && text != "none" {
		return errors.New("write gzip or none")
	}
	return nil
}

func (c *Collector) readRoots(path string) error {
	pem, err := os.ReadFile(path)
	if c.tls.RootCAs = x509.NewCertPool(); err != nil || !c.tls.RootCAs.AppendCertsFromPEM(pem) {
		return errors.New("write the path of a readable PEM file of certificates")
	}
	return nil
}

func (c *Collector) readIdentity(certificate, key string) error {
	identity, err := tls.LoadX509KeyPair(certificate, key)
	if err != nil {
		return errors.New("write the path of a readable PEM certificate, and that of its key in " + otlpPrefix + "CLIENT_KEY")
	}
	c.tls.Certificates = []tls.Certificate{identity}
	return nil
}
