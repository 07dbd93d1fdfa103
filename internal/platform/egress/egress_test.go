package egress

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func fetch(t *testing.T, client *Client, url string) (string, error) {
	response, err := client.Get(t.Context(), url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// The check is called as a function: nothing connects to these addresses.
func TestTheAddressCheckAdmitsOnlyPublicAddresses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		addresses         string
		strict, permitted bool
	}{
		{"93.184.216.34 2606:2800:220:1::1", true, true},
		{"127.0.0.1 127.9.9.9 ::1 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 ::ffff:10.0.0.1", false, true},
		{"169.254.1.1 ::ffff:169.254.1.1 fe80::1 fe80::1%eth0 0.0.0.0 :: 224.0.0.1 64:ff9b::a00:1 2002:a00:1::", false, false},
	} {
		for text := range strings.FieldsSeq(c.addresses) {
			address := netip.AddrPortFrom(netip.MustParseAddr(text), 8443).String()
			assert.Equal(t, c.strict, guard(false)("tcp4", address, nil) == nil, text)
			assert.Equal(t, c.permitted, guard(true)("tcp4", address, nil) == nil, "%s with AllowPrivate", text)
		}
	}
}

func TestLoopbackIsRefusedByAddressAndByName(t *testing.T) {
	t.Parallel()
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	for _, url := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		_, err := fetch(t, New(Options{}), url)
		assert.ErrorIs(t, err, ErrRefused, url)
	}
}

func TestARedirectIsCheckedToo(t *testing.T) {
	t.Parallel()
	inner := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	outer := serve(t, http.RedirectHandler(inner.URL, http.StatusFound).ServeHTTP)
	client := newClient(Options{}, func(network, address string, conn syscall.RawConn) error {
		if address == outer.Listener.Addr().String() {
			return nil
		}
		return guard(false)(network, address, conn)
	})
	_, err := fetch(t, client, outer.URL)
	assert.ErrorIs(t, err, ErrRefused)
}

func TestRedirectsAreFollowedWithoutARefererUnlessTurnedOff(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/end" {
			w.Header().Set("Location", "/end")
			w.WriteHeader(http.StatusFound)
		}
		_, _ = io.WriteString(w, r.URL.Path+" "+r.UserAgent()+r.Referer())
	})
	body, err := fetch(t, New(Options{AllowPrivate: true}), server.URL+"/start?key=secret")
	require.NoError(t, err)
	assert.Equal(t, "/end Hopline", body)
	body, err = fetch(t, New(Options{AllowPrivate: true, NoRedirects: true}), server.URL+"/start")
	require.NoError(t, err)
	assert.Equal(t, "/start Hopline", body)
}

func TestEndlessRedirectsAreGivenUp(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/", http.StatusFound)
	})
	_, err := fetch(t, New(Options{AllowPrivate: true}), server.URL)
	assert.ErrorIs(t, err, ErrRedirects)
	assert.EqualValues(t, 1+maxRedirects, requests.Load())
}

func TestTheCapCountsDecompressedBytes(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = packed.Write(make([]byte, 5000))
		packed.Close()
	})
	body, err := fetch(t, New(Options{AllowPrivate: true, MaxBytes: 5000}), server.URL)
	require.NoError(t, err)
	assert.Len(t, body, 5000)
	body, err = fetch(t, New(Options{AllowPrivate: true, MaxBytes: 4999}), server.URL)
	assert.ErrorIs(t, err, ErrTooLarge)
	assert.Len(t, body, 4999)
}

func TestABodyThatNeverEndsTimesOut(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	_, err := fetch(t, New(Options{AllowPrivate: true, Timeout: 50 * time.Millisecond}), server.URL)
	var timeout interface{ Timeout() bool }
	require.ErrorAs(t, err, &timeout)
	assert.True(t, timeout.Timeout())
}

func TestErrorsHoldNoSecretOfTheURL(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/%zz?key=secret")
		w.WriteHeader(http.StatusFound)
	})
	url := "http://secret:secret@" + server.Listener.Addr().String() + "/secret?key=secret"
	for _, options := range []Options{{}, {AllowPrivate: true}} {
		for _, url := range []string{url, url + "\n"} {
			_, err := fetch(t, New(options), url)
			require.Error(t, err)
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}
