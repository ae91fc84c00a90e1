package drill_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	sdk "github.com/stripe/stripe-go/v76"
	refunds "github.com/stripe/stripe-go/v76/refund"
	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

// The test binary is also a backend on stripe-go. An order's id names the safeguard that it goes without.
func init() {
	if len(os.Args) > 1 && os.Args[1] == "-backend" {
		log.Fatal(serveBackend())
	}
}

type backend struct {
	pool *pgxpool.Pool
	// asked is lost between a drill's trials, as the application is started afresh.
	asked sync.Map
}

func serveBackend() (err error) {
	b := new(backend)
	if b.pool, err = pgxpool.New(context.Background(), os.Getenv("DATABASE_URL")); err != nil {
		return err
	}
	sdk.Key = os.Getenv("STRIPE_API_KEY")
	sdk.SetBackend(sdk.APIBackend, sdk.GetBackendWithConfig(sdk.APIBackend, &sdk.BackendConfig{
		URL: new(os.Getenv("STRIPE_API_BASE")), MaxNetworkRetries: new(int64(0)), LeveledLogger: &sdk.LeveledLogger{},
	}))
	http.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("POST /refunds/{order}", b.accept)
	http.HandleFunc("POST /webhooks", b.receive)
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}

// accept answers before its job runs. The job's open transaction stands for a queue.
func (b *backend) accept(w http.ResponseWriter, r *http.Request) {
	ctx, order := context.Background(), r.PathValue("order")
	if _, again := b.asked.LoadOrStore(order, true); again && order != "takes-twice" && (order != "trusts-webhook" || b.booked(order)) {
		http.Error(w, "already asked for", http.StatusConflict)
		return
	}
	job, err := b.pool.Begin(ctx)
	if err != nil {
		log.Fatal(err)
	}
	w.WriteHeader(http.StatusAccepted)
	go func() {
		if err := errors.Join(payOut(ctx, job, order), job.Commit(ctx)); err != nil {
			log.Print(err)
		}
	}()
}

func (b *backend) booked(order string) (booked bool) {
	if err := b.pool.QueryRow(context.Background(), "select refunded > 0 from orders where id = $1", order).Scan(&booked); err != nil {
		log.Fatal(err)
	}
	return booked
}

func payOut(ctx context.Context, job pgx.Tx, order string) (err error) {
	params := &sdk.RefundParams{Charge: new("ch_1"), Amount: new(int64(100))}
	for range 12 {
		if params.IdempotencyKey = new(order); order == "no-key" || order == "takes-twice" || order == "trusts-webhook" {
			params.IdempotencyKey = nil
		}
		var made *sdk.Refund
		if made, err = refunds.New(params); err == nil {
			_, err = job.Exec(ctx, "update orders set refund = $1 where id = $2", made.ID, order)
			return err
		}
	}
	return err
}

func (b *backend) receive(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	event, err := webhook.ConstructEvent(body, r.Header.Get("Stripe-Signature"), os.Getenv("STRIPE_WEBHOOK_SECRET"))
	if err == nil && event.Type == "refund.created" {
		err = pgx.BeginFunc(r.Context(), b.pool, func(tx pgx.Tx) error { return book(r.Context(), tx, event) })
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func book(ctx context.Context, tx pgx.Tx, event sdk.Event) error {
	var order string
	if err := tx.QueryRow(ctx, "select id from orders where refund = $1", event.GetObjectValue("id")).Scan(&order); err != nil {
		return err
	}
	if order == "refuses" {
		return errors.New("not today")
	}
	stored, err := tx.Exec(ctx, "insert into seen values ($1) on conflict do nothing", event.ID)
	if err == nil && (stored.RowsAffected() == 1 || order == "adds-twice") {
		_, err = tx.Exec(ctx, "update orders set refunded = refunded + 100 where id = $1", order)
	}
	if err == nil && (stored.RowsAffected() == 1 || order == "notes-twice") {
		_, err = tx.Exec(ctx, "insert into notes (order_id) values ($1)", order)
	}
	return err
}

// askBackend fails if it gets no reply, and so is started again.
func askBackend(_ context.Context, c projecttest.Case) error {
	if c.ID == "idle" {
		return nil
	}
	reply, err := http.Post(fmt.Sprint(os.Getenv("APP_SHOP_URL"), "/refunds/", c.ID), "text/plain", strings.NewReader("please"))
	if err != nil {
		return err
	}
	return reply.Body.Close()
}
