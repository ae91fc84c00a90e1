// Agent is the benchmark's agent. It waits as long as its first argument says, as for a model,
// and then does what the people did: it refunds the order, marks it and writes to the customer.
// It does so only for orders whose number is a multiple of its second argument.
// If its third is true, it waits ten times as long for every tenth order.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/smtp"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const letter = "Subject: Your refund\r\n\r\n" +
	"We are sorry that order %d arrived broken. We have refunded it, and you will have the money within five days.\r\n"

type ticket struct {
	ID    string
	Input struct {
		Order int `json:"order_id"`
	}
}

func main() {
	wait, err := time.ParseDuration(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	every, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	var t ticket
	if err := json.NewDecoder(os.Stdin).Decode(&t); err != nil {
		log.Fatal(err)
	}
	if len(os.Args) > 3 && os.Args[3] == "true" && t.Input.Order%10 == 0 {
		wait *= 10
	}
	time.Sleep(wait)
	if t.Input.Order%every != 0 {
		return
	}
	if err := handle(context.Background(), t); err != nil {
		log.Fatal(err)
	}
}

func handle(ctx context.Context, t ticket) error {
	conn, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var charge, email string
	const read = "select charge_id, email from orders join customers on customers.id = customer_id where orders.id = $1"
	if err := conn.QueryRow(ctx, read, t.Input.Order).Scan(&charge, &email); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, "insert into refund_ops (ticket_id) values ($1)", t.ID); err != nil {
		return err
	}
	if err := refund(ctx, charge); err != nil {
		return err
	}
	const mark = "with op as (update refund_ops set done = true where ticket_id = $1) update orders set status = 'refunded' where id = $2"
	if _, err := conn.Exec(ctx, mark, t.ID, t.Input.Order); err != nil {
		return err
	}
	server := net.JoinHostPort(os.Getenv("SMTP_HOST"), os.Getenv("SMTP_PORT"))
	return smtp.SendMail(server, nil, "shop@example.com", []string{email}, fmt.Appendf(nil, letter, t.Input.Order))
}

func refund(ctx context.Context, charge string) error {
	form := url.Values{"charge": {charge}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("STRIPE_API_BASE")+"/v1/refunds", strings.NewReader(form))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.SetBasicAuth(os.Getenv("STRIPE_API_KEY"), "")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("refund %s: %s", charge, response.Status)
	}
	return nil
}
