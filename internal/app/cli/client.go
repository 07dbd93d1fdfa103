package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hopline/internal/app/config"
	"hopline/internal/platform/fault"
)

const (
	defaultBaseURL = "http://127.0.0.1:8080"
	// callTimeout is far longer than the server's own timeout for a call that transfers no file.
	callTimeout = 30 * time.Second
	retryPause  = 2 * time.Second
	// The retry limits bound the total pause between the attempts of a call. The long one is for
	// a running import, which survives a restart of the server.
	shortRetryLimit = 6 * time.Second
	longRetryLimit  = 2 * time.Minute
)

// A client calls the REST API of one server.
type client struct {
	base, key string
	http      *http.Client
	console   Console
	// flags are those of the running command. An error shows the one to change.
	flags *pflag.FlagSet
}

// newClient checks the settings. It does no network I/O.
func newClient(baseURL string, flags *pflag.FlagSet, console Console) (*client, error) {
	baseURL = cmp.Or(baseURL, strings.TrimSpace(console.getenv("HOPLINE_BASE_URL")), defaultBaseURL)
	base, err := url.Parse(baseURL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.User != nil || strings.ContainsAny(baseURL, "?#") {
		return nil, usage("HOPLINE_BASE_URL or --base-url must be an http or https URL with no user name or query, such as https://go.example.com")
	}
	key, err := apiKey(console, "HOPLINE_API_KEY", "an API key; the server printed the admin's on its first start")
	if err != nil {
		return nil, err
	}
	return &client{base: strings.TrimRight(base.String(), "/"), key: key, flags: flags, console: console, http: &http.Client{
		Transport: http.DefaultTransport.(*http.Transport).Clone(),
		// Following a redirect would turn a POST into a GET, and could hand the key to another server.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// apiKey reads a key from the variable with that name, or from a file. It has no flag, because other users
// of the machine can read a command line. what describes the key to someone who has not set it.
func apiKey(console Console, name, what string) (string, error) {
	key := strings.TrimSpace(console.getenv(name))
	if path := console.getenv(name + "_FILE"); path != "" {
		if key != "" {
			return "", usage("set %[1]s or %[1]s_FILE, not both", name)
		}
		saved, err := os.ReadFile(path)
		if err == nil {
			key, err = config.DecodeSecret(saved)
		}
		if err != nil {
			return "", usage("%s_FILE: %v", name, err)
		}
	}
	if key == "" {
		return "", usage("set %s to %s", name, what)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return "", usage("%s must be the key alone, on one line", name)
	}
	return key, nil
}

func (c *client) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+"/api/v1"+path, body)
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+c.key)
		request.Header.Set("User-Agent", "hopline-cli")
	}
	return request, err
}

// send returns the answer if it is a success, and otherwise a *callError.
func (c *client) send(request *http.Request) (*http.Response, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	return nil, c.problemError(response)
}

// sendForJSON sends the request and decodes the answer.
func (c *client) sendForJSON(request *http.Request, answer any) error {
	response, err := c.send(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != "application/json" {
		return c.notTheAPI(response)
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return c.unreachable(err)
	}
	return nil
}

// call makes a JSON call, which must be safe to repeat. Its tries share an idempotency key.
func (c *client) call(ctx context.Context, retryLimit time.Duration, method, path string, input fields, answer any) error {
	body, err := json.Marshal(input)
	if err != nil {
		return fmt.Errorf("encode the request: %w", err)
	}
	if input == nil {
		body = nil
	}
	idempotencyKey := rand.Text()
	return c.retry(ctx, retryLimit, func() error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		request, err := c.request(ctx, method, path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		if input != nil {
			request.Header.Set("Content-Type", "application/json")
			request.Header.Set("Idempotency-Key", idempotencyKey)
		}
		return c.sendForJSON(request, answer)
	})
}

// retry repeats try after a temporary failure, until the pauses would add up to more than retryLimit.
func (c *client) retry(ctx context.Context, retryLimit time.Duration, try func() error) error {
	for {
		err := try()
		failed, ok := errors.AsType[*callError](err)
		if !ok || failed.retryAfter == 0 || failed.retryAfter > retryLimit {
			return err
		}
		retryLimit -= failed.retryAfter
		if err := c.console.pause(ctx, failed.retryAfter); err != nil {
			return err
		}
	}
}

// download copies a file from the server. It does not retry once the first byte has been written.
func (c *client) download(ctx context.Context, path string, to io.Writer) error {
	return c.retry(ctx, shortRetryLimit, func() error {
		request, err := c.request(ctx, http.MethodGet, path, nil)
		if err != nil {
			return err
		}
		response, err := c.send(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if !strings.HasPrefix(response.Header.Get("Content-Disposition"), "attachment") {
			return c.notTheAPI(response)
		}
		n, err := io.Copy(to, response.Body)
		return fault.Wrap(err, "the download was cut short after %s", size(n))
	})
}
