package mail

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	gomessage "github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // decodes more than UTF-8
	header "github.com/emersion/go-message/mail"
)

const maxNesting = 50

var errTooDeep = errors.New("the parts nest too deep")

// parse reads a mail with the given envelope. Whatever is wrong with it, it was
// sent, so one that cannot be read has its raw form as its text.
func parse(from string, to []string, raw []byte) Parts {
	parts := Parts{From: from, To: to}
	entity, err := gomessage.Read(bytes.NewReader(raw))
	if !readable(err) || !hasHeaders(entity) {
		parts.Text = string(raw)
		return parts
	}
	headers := header.Header{Header: entity.Header}
	parts.Subject, _ = headers.Subject() // left as written when its charset is unknown
	if senders, err := headers.AddressList("From"); err == nil && len(senders) > 0 {
		parts.From = senders[0].Address
	}
	if err := entity.Walk(parts.add); err != nil {
		parts.Text = string(raw)
	}
	return parts
}

// readable reports whether a part can be read despite err. An unknown charset leaves its bytes as they are.
func readable(err error) bool { return err == nil || gomessage.IsUnknownCharset(err) }

// hasHeaders is false for bare text such as "Refund: done", which only looks like a header.
func hasHeaders(entity *gomessage.Entity) bool {
	return slices.ContainsFunc([]string{"From", "To", "Subject", "Date", "Content-Type"}, entity.Header.Has)
}

// add takes in one MIME part.
func (p *Parts) add(path []int, part *gomessage.Entity, err error) error {
	if !readable(err) {
		return err
	}
	if len(path) > maxNesting {
		return errTooDeep
	}
	mediaType, _, err := part.Header.ContentType()
	if err != nil {
		return err
	}
	if strings.HasPrefix(mediaType, "multipart/") {
		return nil
	}
	disposition, _, _ := part.Header.ContentDisposition()
	name, _ := (&header.AttachmentHeader{Header: part.Header}).Filename()
	switch attached := disposition == "attachment" || name != ""; {
	case !attached && mediaType == "text/plain":
		return appendText(&p.Text, part.Body)
	case !attached && mediaType == "text/html":
		return appendText(&p.HTML, part.Body)
	case !attached && len(path) == 0: // the mail's only content, of some other type
		return appendText(&p.Text, part.Body)
	}
	p.Attachments = append(p.Attachments, cmp.Or(name, "unnamed "+mediaType))
	return nil
}

func appendText(text *string, body io.Reader) error {
	more, err := io.ReadAll(body)
	if *text != "" {
		*text += "\n"
	}
	*text += string(more)
	return err
}
