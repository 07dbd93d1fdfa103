package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"

	gomail "github.com/wneessen/go-mail"
)

type encryption int

const (
	startTLS encryption = iota
	implicitTLS
	cleartext
)

// server is a parsed SMTP URL.
type server struct {
	host       string
	port       int
	login      *url.Userinfo
	encryption encryption
	// roots is nil for the system's certificates.
	roots *x509.CertPool
}

// CheckURL says what is wrong with an SMTP URL, if anything is. These are its forms:
//
//	smtp://user:password@host:587  STARTTLS is required, except on loopback
//	smtps://user:password@host:465 TLS from the first byte
//	smtp://host:25?tls=off         no encryption
func CheckURL(smtpURL string) error {
	_, err := parseURL(smtpURL)
	return err
}

func parseURL(smtpURL string) (server, error) {
	// The parser's own error would quote the password.
	parsed, err := url.Parse(smtpURL)
	if err != nil || parsed.Scheme != "smtp" && parsed.Scheme != "smtps" || parsed.Hostname() == "" ||
		len(parsed.Path) > 1 || parsed.Fragment != "" {
		return server{}, errors.New("use smtp://user:password@host:port or smtps://, with the user and password percent-encoded")
	}
	s := server{host: parsed.Hostname(), port: 587, login: parsed.User}
	switch {
	case parsed.RawQuery != "" && (parsed.RawQuery != "tls=off" || parsed.Scheme == "smtps"):
		return server{}, errors.New("the only option is ?tls=off, after smtp://")
	case parsed.Scheme == "smtps":
		s.encryption, s.port = implicitTLS, 465
	case parsed.RawQuery != "" || isLoopback(s.host):
		s.encryption = cleartext
	}
	if parsed.Port() != "" {
		if s.port, err = strconv.Atoi(parsed.Port()); err != nil || s.port < 1 || s.port > 65535 {
			return server{}, errors.New("the port must be from 1 to 65535")
		}
	}
	return s, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// client returns a client whose connection is closed when life ends. The library heeds a context
// only while it dials, so a silent server would otherwise hold up a shutdown.
func (s server) client(life context.Context) (*gomail.Client, error) {
	secure := &tls.Config{ServerName: s.host, RootCAs: s.roots, MinVersion: tls.VersionTLS12}
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(s.host, strconv.Itoa(s.port)))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(life, func() { conn.Close() })
		if s.encryption == implicitTLS {
			return tls.Client(conn, secure), nil
		}
		return conn, nil
	}

	policy := gomail.TLSMandatory
	if s.encryption == cleartext {
		policy = gomail.NoTLS
	}
	opts := []gomail.Option{
		gomail.WithDialContextFunc(dial), gomail.WithTimeout(smtpTimeout),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(secure),
	}
	if s.encryption == implicitTLS {
		opts = append(opts, gomail.WithSSL())
	}
	if s.login != nil {
		password, _ := s.login.Password()
		// The library's automatic choice would mistake our dialer's TLS for cleartext. The policy above has
		// enforced encryption before any of these mechanisms is used.
		auth := gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc, gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthCramMD5)
		opts = append(opts, auth, gomail.WithUsername(s.login.Username()), gomail.WithPassword(password))
	}
	return gomail.NewClient(s.host, opts...)
}
