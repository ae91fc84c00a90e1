package mail

import (
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

const (
	cramMD5 = "CRAM-MD5"
	xoauth2 = "XOAUTH2"
)

func (s *connection) AuthMechanisms() []string {
	return []string{sasl.Plain, sasl.Login, cramMD5, xoauth2, sasl.OAuthBearer}
}

// Auth accepts any name and password, and keeps neither.
func (s *connection) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case sasl.Plain, xoauth2, sasl.OAuthBearer:
		return &anyLogin{prompts: []string{""}}, nil
	case cramMD5:
		return &anyLogin{prompts: []string{"<1@localhost>"}}, nil
	case sasl.Login:
		return &anyLogin{prompts: []string{"Username:", "Password:"}}, nil
	}
	return nil, smtp.ErrAuthUnknownMechanism
}

// anyLogin is content with any answer to each of its prompts.
type anyLogin struct {
	prompts []string // those that are not yet answered
	begun   bool
}

func (l *anyLogin) Next(response []byte) (challenge []byte, done bool, err error) {
	if l.begun || response != nil { // a client may send its first answer unasked
		l.prompts = l.prompts[1:]
	}
	l.begun = true
	if len(l.prompts) == 0 {
		return nil, true, nil
	}
	return []byte(l.prompts[0]), false, nil
}
