package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/captcha/captchatest"
	"hopline/internal/dev/testenv"
)

var (
	// Only the operations for admins have names.
	adminOperation = regexp.MustCompile(`^\s*(query|mutation) \w`)
	writingExample = regexp.MustCompile(`\bmutation\b|-d '\{(\}|"[^q])|-F |--data`)
	webhookTarget  = regexp.MustCompile(`(createWebhook\(input: \{url: ")[^"]+`)
	// These would make the server request a URL of the manual.
	fetchingExample = regexp.MustCompile(`fetchTitle|fetch_title|(create|update)Webhook`)
)

// reader follows the manual on one server.
type reader struct {
	*server
	owner  *client
	folder string
	// variables go with every operation. upload is the scripts' $IMPORT, and clickID their $CLICK_ID.
	variables       vars
	upload, clickID string
	// endpoint stands in for the URL of the manual's webhook, and delivered has what it got.
	endpoint  string
	delivered *output
}

func TestTheManualsExamplesGetTheirAnswers(t *testing.T) {
	t.Parallel()
	s := install(t).server("--base-url="+manualBase, "--anonymous-links=true", "--trusted-proxies=127.0.0.1", privateEgress)
	r := &reader{
		server: s, owner: s.join(s.client, "owner@example.com", "OWNER").client, folder: t.TempDir(), delivered: newOutput(t),
		variables: vars{"password": goodPassword, "inputs": []vars{{"url": "example.com/one"}, {"url": "ftp://example.com/two"}}},
	}
	r.endpoint = standIn(t, func(_ http.ResponseWriter, delivery *http.Request) {
		if body, err := io.ReadAll(delivery.Body); err == nil {
			_, _ = r.delivered.Write(append(body, 0))
		}
	})
	require.NoError(t, os.WriteFile(filepath.Join(r.folder, "old-links.csv"), []byte(oldLinks), 0o600))

	// The webhook's batch must have no other page's clicks, and the later pages use the links that these make.
	first := []string{"docs/webhooks.md", "README.md", "docs/api.md", "docs/rest.md"}
	others := slices.DeleteFunc(manualPages(t), func(page string) bool { return slices.Contains(first, page) })
	for _, e := range examples(t, append(first, others...)) {
		r.prepare(e)
		r.followUp(e, r.try(e))
	}
}

const oldLinks = "url,code\nhttps://example.com/a,old-a\nhttps://example.com/b,old-b\n"

// prepare does what the prose around an example asks of its reader.
func (r *reader) prepare(e example) {
	t := r.t
	switch has := func(piece string) bool { return strings.Contains(e.text, piece) }; {
	case e.page == "README.md" && has("stats"):
		require.Equal(t, "https://example.com", r.location("hello"))
	case has("createAnonymousLink"):
		solution, err := captchatest.Solve(t.Context(), ask[json.RawMessage](r.client, `{ it: challenge }`, nil))
		require.NoError(t, err)
		r.variables["solution"] = solution
	case has("explainVisit"):
		r.location("spring?qr=1", "User-Agent", androidPhone, "Referer", "https://example.org/post")
	case has("startImport"):
		r.variables["import"] = idIn(t, r.rest(http.MethodPost, "/api/v1/imports", []byte(oldLinks+"ftp://example.com/c,old-c\n")).body)
	case has("reviewQueue"):
		require.Empty(t, r.report("spring"))
	case has("/vault"):
		r.mustCreate(vars{"url": "https://example.com/vault", "alias": "vault", "password": "open sesame"})
	}
}

const androidPhone = "Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0"

// followUp keeps the ids that later examples need, and tries what an example has set up.
func (r *reader) followUp(e example, answer string) {
	switch has := func(piece string) bool { return strings.Contains(e.text, piece) }; {
	case has(`alias: "spring"`):
		r.variables["id"] = idIn(r.t, answer)
	case has("createWebhook"):
		r.variables["webhook"] = idIn(r.t, answer)
		r.awaitWebhookPayloads()
	case has("-F file="):
		r.upload = idIn(r.t, answer)
	}
}

func idIn(t *testing.T, answer string) string {
	t.Helper()
	match := regexp.MustCompile(`"id":\s*"([^"]+)"`).FindStringSubmatch(answer)
	require.NotNil(t, match, answer)
	return match[1]
}

// try returns an example's answer. It repeats one that only reads, since jobs take their time.
func (r *reader) try(e example) (got string) {
	t := r.t
	fitted := false
	defer func() {
		if !fitted {
			t.Errorf("%s:\n%s\nshould answer %s\nand answered %s", e.page, e.text, e.answer, got)
		}
	}()
	testenv.Eventually(t, "an example gets its answer", func() bool {
		got = r.run(e)
		if fitted = fits(e.answer, got); fitted || writingExample.MatchString(e.text) {
			return true
		}
		time.Sleep(100 * time.Millisecond) // Keeps under the request rate.
		return false
	})
	return got
}

func (r *reader) run(e example) string {
	require.Len(r.t, fetchingExample.FindAllString(e.text, -1), len(webhookTarget.FindAllString(e.text, -1)),
		"the server would request a URL in:\n%s", e.text)
	text := webhookTarget.ReplaceAllString(e.text, "${1}"+r.endpoint)
	switch {
	case e.language == "sh" && strings.Contains(text, "subscription"):
		return r.firstEvent(text)
	case e.language == "sh":
		var out output
		require.NoError(r.t, r.shell(r.t.Context(), text, &out).Run(), "%s\n%s", text, &out)
		return out.String()
	case strings.HasPrefix(text, "subscription"):
		return r.firstEvent(`curl -NG -H "Authorization: Bearer $HOPLINE_API_KEY" -H 'Accept: text/event-stream' ` +
			manualBase + `/graphql --data-urlencode 'query=` + text + `'`)
	case adminOperation.MatchString(text):
		return r.graphql(text, r.variables).body
	default:
		return r.owner.graphql(text, r.variables).body
	}
}

// shell prepares a script. Its curl connects to the test's server whatever the URL, and so to no other.
func (r *reader) shell(ctx context.Context, script string, out *output) *exec.Cmd {
	const confined = `curl() { command curl -q -sS --max-time 120 --noproxy '*' --connect-to "::$SERVER" "$@"; }` + "\n"
	script = strings.ReplaceAll(script, "HOPLINE_API_KEY=...", "HOPLINE_API_KEY="+adminAPIKey)
	cmd := exec.CommandContext(ctx, "sh", "-ec", confined+script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.folder, out, out
	cmd.Env = append(os.Environ(), "SERVER="+r.Addr(), "HOPLINE_API_KEY="+adminAPIKey, "IMPORT="+r.upload, "CLICK_ID="+r.clickID)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// firstEvent starts a script that subscribes to clicks, and returns the first one that it prints.
func (r *reader) firstEvent(script string) string {
	ctx, cancel := context.WithCancel(r.t.Context())
	out := newOutput(r.t)
	cmd := r.shell(ctx, script, out)
	require.NoError(r.t, cmd.Start())
	defer func() {
		cancel()
		_ = cmd.Wait() // It was killed.
	}()
	var event []string
	testenv.Eventually(r.t, "a click is streamed to "+script, func() bool {
		// Nothing shows when the subscription begins, so the visits go on until one is seen.
		r.location("hello")
		time.Sleep(100 * time.Millisecond)
		event = regexp.MustCompile(`data: ?(\{.*)\n`).FindStringSubmatch(out.String())
		return event != nil
	})
	return event[1]
}

// awaitWebhookPayloads causes the events that the page on webhooks shows.
func (r *reader) awaitWebhookPayloads() {
	const safari = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Version/17.5 Mobile/15E148 Safari/604.1"
	sale := r.mustCreate(vars{"url": "https://example.com/sale", "alias": "sale", "externalId": "order-7", "metadata": vars{"list": 4}, "trackConversions": true})
	require.Empty(r.t, r.update(sale.ID, vars{"title": "Spring sale"}).UserErrors)
	location := r.location("sale?utm_source=news&utm_medium=email", "User-Agent", safari, "Referer", "https://example.org/post", "X-Forwarded-For", "81.2.69.142")
	_, r.clickID, _ = strings.Cut(location, "hl_click=")
	r.rest(http.MethodPost, "/api/v1/conversions", vars{"click_id": r.clickID, "name": "sale", "external_id": "1040", "amount": 4990, "currency": "GBP"})

	times := regexp.MustCompile(`2026-[\dT:.-]+Z`)
	payloads := slices.DeleteFunc(codeBlocks(r.t, "docs/webhooks.md"), func(b codeBlock) bool { return !strings.Contains(b.text, `"timestamp"`) })
	require.Len(r.t, payloads, 3)
	for _, payload := range payloads {
		shown := times.ReplaceAllString(payload.text, "…T…Z")
		testenv.Eventually(r.t, "the webhook gets "+shown, func() bool {
			return slices.ContainsFunc(strings.Split(r.delivered.String(), "\x00"), func(body string) bool { return fits(shown, body) })
		})
	}
}
