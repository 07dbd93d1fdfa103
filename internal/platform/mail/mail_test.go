package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"mime"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/mail/mailtest"
)

const from = "Hopline <links@example.com>"

var greeting = Message{To: "owner@example.com", Subject: "Grüße", Text: "Línea one\n.\nhttps://example.com/app/reset#a=b\n"}

func newSender(t *testing.T, smtpURL string) *Sender {
	t.Helper()
	sender, err := New(smtpURL, from)
	require.NoError(t, err)
	return sender
}

// certificate borrows the standard library's certificate for 127.0.0.1.
func certificate() (*tls.Config, *x509.CertPool) {
	web := httptest.NewTLSServer(nil)
	defer web.Close()
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())
	return &tls.Config{Certificates: web.TLS.Certificates}, roots
}

func TestAMessageArrivesAsWritten(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t, mailtest.Options{})
	require.NoError(t, newSender(t, "smtp://"+inbox.Addr).Send(t.Context(), greeting))

	require.Len(t, inbox.Received(), 1)
	got := inbox.Received()[0]
	assert.Equal(t, "links@example.com", got.From)
	assert.Equal(t, []string{greeting.To}, got.To)
	assert.Equal(t, greeting.Text, got.Text)
	subject, err := new(mime.WordDecoder).DecodeHeader(got.Header.Get("Subject"))
	require.NoError(t, err)
	assert.Equal(t, greeting.Subject, subject)
	assert.NotEmpty(t, got.Header.Get("Date"))
	assert.NotEmpty(t, got.Header.Get("Message-Id"))
}

func TestEachKindOfConnectionSignsIn(t *testing.T) {
	t.Parallel()
	secure, roots := certificate()
	for name, kind := range map[string]encryption{"STARTTLS": startTLS, "TLS": implicitTLS, "cleartext": cleartext} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inbox := mailtest.Start(t, mailtest.Options{TLS: secure, Implicit: kind == implicitTLS, User: "links@example.com", Password: "se/cret"})
			send := func(password string) error {
				sender := newSender(t, "smtp://links%40example.com:"+password+"@"+inbox.Addr)
				sender.server.encryption, sender.server.roots = kind, roots
				return sender.Send(t.Context(), greeting)
			}
			require.NoError(t, send("se%2Fcret"))
			err := send("mistaken")
			require.Error(t, err)
			assert.NotContains(t, err.Error(), "mistaken")

			require.Len(t, inbox.Received(), 1)
			assert.Equal(t, kind != cleartext, inbox.Received()[0].Encrypted)
		})
	}
}

func TestNothingIsSentWithoutTheEncryptionThatWasAskedFor(t *testing.T) {
	t.Parallel()
	untrusted, _ := certificate()
	for name, c := range map[string]struct {
		offer mailtest.Options
		want  encryption
		cause string
	}{
		"no STARTTLS":        {mailtest.Options{}, startTLS, "STARTTLS"},
		"untrusted STARTTLS": {mailtest.Options{TLS: untrusted}, startTLS, "certificate"},
		"untrusted TLS":      {mailtest.Options{TLS: untrusted, Implicit: true}, implicitTLS, "certificate"},
	} {
		inbox := mailtest.Start(t, c.offer)
		sender := newSender(t, "smtp://"+inbox.Addr)
		sender.server.encryption = c.want
		assert.ErrorContains(t, sender.Send(t.Context(), greeting), c.cause, name)
		assert.Empty(t, inbox.Received(), name)
	}
}

func TestTextCannotBecomeAHeader(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t, mailtest.Options{})
	sender := newSender(t, "smtp://"+inbox.Addr)
	require.Error(t, sender.Send(t.Context(), Message{To: "owner@example.com\r\nBcc: other@example.com"}))
	require.NoError(t, sender.Send(t.Context(), Message{To: "owner@example.com", Subject: "Hello\r\nBcc: other@example.com"}))

	require.Len(t, inbox.Received(), 1)
	assert.Empty(t, inbox.Received()[0].Header.Get("Bcc"))
	assert.Equal(t, []string{"owner@example.com"}, inbox.Received()[0].To)
}

func TestASilentServerIsLeftWhenTheContextEnds(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	sender := newSender(t, "smtp://"+listener.Addr().String())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sent := make(chan error, 1)
	go func() { sent <- sender.Send(ctx, greeting) }()

	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	cancel()
	err = <-sent
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "timeout")
}

func TestTheURLChoosesPortAndEncryption(t *testing.T) {
	t.Parallel()
	for smtpURL, want := range map[string]server{
		"smtp://mail.example.com":            {host: "mail.example.com", port: 587, encryption: startTLS},
		"smtps://mail.example.com/":          {host: "mail.example.com", port: 465, encryption: implicitTLS},
		"smtp://mail.example.com:25?tls=off": {host: "mail.example.com", port: 25, encryption: cleartext},
		"smtp://localhost:25":                {host: "localhost", port: 25, encryption: cleartext},
		"smtp://[::1]:25":                    {host: "::1", port: 25, encryption: cleartext},
		"smtps://localhost":                  {host: "localhost", port: 465, encryption: implicitTLS},
	} {
		got, err := parseURL(smtpURL)
		require.NoError(t, err, smtpURL)
		assert.Equal(t, want, got, smtpURL)
	}
}

func TestABadSettingIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for _, smtpURL := range []string{
		"", "mail.example.com:587", "https://u:secret@example.com", "smtp://u:secret@", "smtp://u:secret/x@example.com",
		"smtp://u:secret@example.com:0", "smtp://u:secret@example.com:70000", "smtp://u:secret@example.com?tls=maybe",
		"smtps://u:secret@example.com?tls=off", "smtp://u:1#secret@example.com",
	} {
		_, err := New(smtpURL, from)
		require.Error(t, err, smtpURL)
		assert.NotContains(t, err.Error(), "secret")
		assert.Error(t, CheckURL(smtpURL))
	}
	_, err := New("smtp://mail.example.com", "Hopline")
	assert.ErrorContains(t, err, "sender")
}
