package replay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/smtp"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay"
)

// runShopProgram makes the test binary one of the programs of a small shop, if its argument names one.
func runShopProgram() {
	programs := map[string]func() error{
		"-shop": serveShop, "-mailer": runMailer, "-caller": callOnce, "-served-caller": serveCalls, "-replay": replayConfig,
	}
	if len(os.Args) > 1 && programs[os.Args[1]] != nil {
		if err := programs[os.Args[1]](); err != nil {
			log.Fatal(err)
		}
		syscall.Exit(0) // under -cover, os.Exit would add a warning to the log
	}
}

// replayConfig is a run that a test can kill.
func replayConfig() error {
	prepared, err := replay.Prepare(context.Background(), replay.Options{Config: os.Args[2]})
	if err != nil {
		return err
	}
	return errors.Join(prepared.Run(context.Background(), func(differ.Result) error { return nil }), prepared.Close())
}

type shop struct {
	pool  *pgxpool.Pool
	cache sync.Map
}

// serveShop never checks a pooled connection, as node-postgres does not.
func serveShop() error {
	config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	s := &shop{}
	if s.pool, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
		return err
	}
	if _, err := s.pool.Exec(context.Background(), os.Getenv("AT_START")); err != nil {
		return err
	}
	http.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("POST /flush", func(http.ResponseWriter, *http.Request) { s.cache.Clear() })
	http.HandleFunc("POST /crash", func(http.ResponseWriter, *http.Request) { log.Fatal("out of memory") })
	http.HandleFunc("POST /later", func(http.ResponseWriter, *http.Request) {
		time.AfterFunc(time.Second, func() { log.Print(sendMail("0")) })
	})
	http.HandleFunc("POST /sql", s.query)
	http.HandleFunc("POST /cached", s.query)
	http.HandleFunc("POST /orders/{id}/refund", s.refund)
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}

func (s *shop) query(w http.ResponseWriter, r *http.Request) {
	sql, _ := io.ReadAll(r.Body)
	value, known := s.cache.Load(string(sql))
	if !known || r.URL.Path != "/cached" {
		if err := s.pool.QueryRow(r.Context(), string(sql)).Scan(&value); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		s.cache.Store(string(sql), value)
	}
	fmt.Fprint(w, value)
}

// refund leaves the mail to the mailer.
func (s *shop) refund(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	tag, err := s.pool.Exec(r.Context(), "update orders set status = 'refunded' where id::text = $1 and status = 'paid'", id)
	if err != nil || tag.RowsAffected() == 0 {
		http.Error(w, "not refundable", http.StatusConflict)
		return
	}
	address := strings.Replace(os.Getenv("STRIPE_API_BASE"), "//", "//"+os.Getenv("STRIPE_API_KEY")+":@", 1)
	reply, err := http.PostForm(address+"/v1/refunds", url.Values{"charge": {"ch_" + id}})
	if err == nil {
		_, err = s.pool.Exec(r.Context(), "update wakeups set order_id = $1", id)
		err = errors.Join(err, reply.Body.Close())
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// runMailer has no port. It polls in transactions, starts to listen only after a query, and dies with either connection.
func runMailer() error {
	ctx := context.Background()
	listener, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	if _, err := listener.Exec(ctx, "select count(*) from orders; listen refunded"); err != nil {
		return err
	}
	go func() {
		poller, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
		for ; err == nil; time.Sleep(60 * time.Millisecond) {
			err = pgx.BeginFunc(ctx, poller, func(tx pgx.Tx) error {
				_, err := tx.Exec(ctx, "select from wakeups for update")
				return err
			})
		}
		log.Fatal(err)
	}()
	for {
		notice, err := listener.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if err := sendMail(notice.Payload); err != nil {
			return err
		}
	}
}

func sendMail(order string) error {
	to := "customer" + order + "@example.com"
	mail := "To: " + to + "\r\nSubject: Your order\r\n\r\nThank you for your patience."
	return smtp.SendMail("127.0.0.1:"+os.Getenv("SMTP_PORT"), nil, "shop@example.com", []string{to}, []byte(mail))
}

// callOnce is an agent. Each line of its input is a method, a URL or a path at the shop, and a body. It prints the replies.
// The line THINK takes two seconds.
func callOnce() error {
	var c struct{ Input struct{ Calls string } }
	if err := json.NewDecoder(os.Stdin).Decode(&c); err != nil {
		return err
	}
	return call(c.Input.Calls)
}

// serveCalls takes the input alone, and answers before it works.
func serveCalls() error {
	var busy atomic.Bool
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var input struct{ Calls string }
		if json.NewDecoder(r.Body).Decode(&input) != nil || input.Calls == "" || busy.Swap(true) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusAccepted)
		go func() {
			defer busy.Store(false)
			if err := call(input.Calls); err != nil {
				log.Fatal(err)
			}
		}()
	}))
}

func call(calls string) error {
	for line := range strings.Lines(calls) {
		words := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "")
		if words[0] == "THINK" {
			time.Sleep(2 * time.Second)
			continue
		}
		if strings.HasPrefix(words[1], "/") {
			words[1] = os.Getenv("APP_SHOP_URL") + words[1]
		}
		request, err := http.NewRequest(words[0], words[1], strings.NewReader(words[2]))
		if err != nil {
			return err
		}
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(reply.Body)
		if err = errors.Join(err, reply.Body.Close()); err != nil {
			return err
		}
		fmt.Printf("%d %s\n", reply.StatusCode, bytes.TrimSpace(body))
	}
	return nil
}
