"""Sends a mail after STARTTLS, one over TLS from the start, and one under an OAuth token."""

import smtplib
import ssl
import sys

port, tls_port = map(int, sys.argv[1:])
verified = ssl.create_default_context()


def send(client: smtplib.SMTP) -> None:
    client.sendmail("shop@example.com", ["an@example.com"], "Subject: Hello\r\n\r\nThere")


with smtplib.SMTP("127.0.0.1", port, "agent.example") as plain:
    plain.starttls(context=verified)
    plain.login("a", "b")
    send(plain)

with smtplib.SMTP_SSL("localhost", tls_port, "agent.example", context=verified) as secure:
    secure.ehlo()
    secure.user, secure.password = "a", "b"
    secure.auth("CRAM-MD5", secure.auth_cram_md5)
    send(secure)

with smtplib.SMTP("127.0.0.1", port, "agent.example") as oauth:
    oauth.starttls()
    oauth.ehlo()
    oauth.auth("XOAUTH2", lambda _=None: "user=a\1auth=Bearer b\1\1")
    send(oauth)
