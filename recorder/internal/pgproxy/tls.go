package pgproxy

import "crypto/tls"

// secure answers a request for TLS, on which clients that are written for a hosted database insist.
func (s *session) secure() error {
	if _, err := s.stream.Write([]byte{'S'}); err != nil {
		return err
	}
	conn := tls.Server(s.stream, s.proxy.tls)
	if err := conn.Handshake(); err != nil {
		const message = "the client would not finish TLS: have it trust the file that SSL_CERT_FILE names"
		s.proxy.now().failed(execution{sql: connecting}, fatal(connectionFailure, message))
		return err
	}
	s.stream = conn
	return nil
}
