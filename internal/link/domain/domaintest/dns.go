// Package domaintest runs a DNS server on loopback, for tests of domain verification.
package domaintest

import (
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
)

// DNS answers with the TXT records that it was given, and places every name at 127.0.0.1.
type DNS struct {
	// Addr is its host and port, for UDP and TCP.
	Addr string

	mu  sync.Mutex
	txt map[string][]string
}

// NewDNS starts a server that stops when the test ends.
func NewDNS(t testing.TB) *DNS {
	t.Helper()
	stream, packets := listen(t)
	d := &DNS{Addr: stream.Addr().String(), txt: map[string][]string{}}
	for _, server := range []*dns.Server{{Listener: stream}, {PacketConn: packets}} {
		started := make(chan struct{})
		server.Handler, server.NotifyStartedFunc = dns.HandlerFunc(d.answer), func() { close(started) }
		go func() { _ = server.ActivateAndServe() }()
		<-started
		t.Cleanup(func() { _ = server.Shutdown() })
	}
	return d
}

// listen finds a port that is free for both protocols.
func listen(t testing.TB) (net.Listener, net.PacketConn) {
	t.Helper()
	var config net.ListenConfig
	for attempt := 0; ; attempt++ {
		stream, err := config.Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		packets, err := config.ListenPacket(t.Context(), "udp", stream.Addr().String())
		if err == nil {
			return stream, packets
		}
		require.NoError(t, stream.Close())
		require.Less(t, attempt, 20, "no free port: %v", err)
	}
}

// SetTXT replaces the TXT records of a name.
func (d *DNS) SetTXT(name string, values ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.txt[dns.CanonicalName(name)] = values
}

func (d *DNS) answer(w dns.ResponseWriter, query *dns.Msg) {
	d.mu.Lock()
	defer d.mu.Unlock()
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable = true, true
	for _, question := range query.Question {
		header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET}
		switch question.Qtype {
		case dns.TypeA:
			reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)})
		case dns.TypeTXT:
			for _, value := range d.txt[strings.ToLower(question.Name)] {
				reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: []string{value}})
			}
		}
	}
	_ = w.WriteMsg(reply)
}
