package mask

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
)

// This file masks the objects of services' own files. A known value gets the stand-in that it has in the rows.
// The files also know people whom the database does not, so a kind of mask that any column has holds for their fields too.

type savedObject struct {
	Seq    int64
	Object recorder.Fields
}

// personal are the objects, and the fields that hold one, whose "name" is a person's.
var personal = strings.Fields("customer billing_details shipping customer_shipping shipping_details customer_details owner card user")

// structural fields say what an object is, in the service's own words.
var structural = strings.Fields("object type status currency api_version interval behavior role by field skip channel at created updated solved")

// openLinks lead whoever has them to the unmasked original.
var openLinks = []string{"receipt_url", "hosted_invoice_url", "invoice_pdf", "pdf", "client_secret"}

// savedKind says what a field holds, given what holds the field.
func savedKind(holder, field string) kind {
	switch {
	case strings.HasSuffix(field, "email"), field == "customer_email_address":
		return email
	case strings.HasSuffix(field, "phone"):
		return phone
	case field == "name" && slices.Contains(personal, holder),
		slices.Contains([]string{"customer_name", "individual_name", "verified_name", "cardholder_name", "account_holder_name"}, field):
		return name
	case slices.Contains([]string{"line1", "line2", "address_line1", "address_line2", "billing_address", "shipping_address"}, field):
		return redact
	case slices.Contains([]string{"description", "memo", "comment", "uncategorized_text", "body", "subject", "signature", "notes", "details"}, field),
		holder == "changes": // of a ticket, whose subject is among them
		return prose
	}
	return none
}

// usedKinds are those that the config gives any column. A street is hidden wherever names are.
func (m *masker) usedKinds() map[kind]bool {
	used := map[kind]bool{}
	for _, list := range m.rules {
		for _, r := range list {
			used[r.kind] = true
		}
	}
	used[redact] = used[redact] || used[name]
	return used
}

// A savedWalker passes each text of an object to change, and puts the result in its place.
type savedWalker struct {
	used   map[kind]bool
	change func(text string, k kind) string
}

func (w savedWalker) visit(holder, field string, value any) any {
	switch value := value.(type) {
	case string:
		if slices.Contains(openLinks, field) {
			return nil
		} else if slices.Contains(structural, field) && holder != "metadata" {
			return value
		} else if k := savedKind(holder, field); w.used[k] {
			return w.change(value, k)
		}
		return w.change(value, none)
	case []any:
		for i, item := range value {
			value[i] = w.visit(holder, field, item)
		}
	case map[string]any:
		inner := holderOf(field, value)
		if previous, isEvent := value["previous_attributes"].(map[string]any); isEvent {
			subject, _ := value["object"].(map[string]any)
			w.visit("", holderOf("", subject), previous)
		}
		for key, item := range value {
			if key != "previous_attributes" {
				value[key] = w.visit(inner, key, item)
			}
		}
	}
	return value
}

func holderOf(field string, object map[string]any) string {
	if own, typed := object["object"].(string); typed {
		return own
	}
	if id, _ := object["id"].(string); strings.HasPrefix(id, "cus_") {
		return "customer"
	}
	return field
}

// scanSaved passes the objects on in batches, between which the connection is free.
func (m *masker) scanSaved(ctx context.Context, w savedWalker, then func([]savedObject) error) error {
	if held, err := saved.Held(ctx, m.tx.Conn()); !held {
		return err
	}
	const page = "select seq, object from replaydiff_saved.objects where seq > $1 order by seq limit 1000"
	for last := int64(0); ; {
		batch, err := collect(ctx, m.tx, pgx.RowToStructByPos[savedObject], page, last)
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, o := range batch {
			w.visit("", "", map[string]any(o.Object))
			last = o.Seq
		}
		if err := then(batch); err != nil {
			return fmt.Errorf("mask: the saved objects: %w", err)
		}
	}
}

func (m *masker) learnSaved(ctx context.Context) error {
	return m.scanSaved(ctx, savedWalker{m.usedKinds(), m.learnValue}, func([]savedObject) error { return nil })
}

func (m *masker) rewriteSaved(ctx context.Context) error {
	const update = `update replaydiff_saved.objects o set object = m."Object"
		from jsonb_to_recordset($1) m ("Seq" bigint, "Object" jsonb) where seq = m."Seq" and seq between $2 and $3`
	used := m.usedKinds()
	used[prose] = true // which replaces only what is known, but parts of names too
	return m.scanSaved(ctx, savedWalker{used, m.known.mask}, func(batch []savedObject) error {
		_, err := m.tx.Exec(ctx, update, batch, batch[0].Seq, batch[len(batch)-1].Seq)
		return err
	})
}
