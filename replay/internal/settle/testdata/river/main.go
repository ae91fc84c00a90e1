// An application on River, in a module of its own so that the product does not depend on it. It does what serve.js describes.
package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

type refund struct {
	How   string `json:"how"`
	Order string `json:"order"`
}

func (refund) Kind() string { return "refund" }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))
	driver := riverpgxv5.New(pool)
	must(must(rivermigrate.New(driver, nil)).Migrate(ctx, rivermigrate.DirectionUp, nil))

	var snoozed atomic.Bool
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[refund]) error {
		if job.Args.How == "broken" || job.Args.How == "flaky" && job.Attempt < 3 {
			return errors.New("the bank is closed")
		}
		if job.Args.How == "snoozes" && snoozed.CompareAndSwap(false, true) {
			return river.JobSnooze(20 * time.Second)
		}
		var stuck bool // as River's rescuer would ask
		must(0, pool.QueryRow(ctx, "select attempted_at < $1 from river_job where id = $2", time.Now().Add(-time.Hour), job.ID).Scan(&stuck))
		if stuck {
			return errors.New("the job looks stuck")
		}
		time.Sleep(150 * time.Millisecond)
		_, err := pool.Exec(ctx, "update orders set status = 'refunded' where id::text = $1", job.Args.Order)
		return err
	}))
	started := time.Now()
	cron := river.NewPeriodicJob(river.PeriodicInterval(time.Second), func() (river.JobArgs, *river.InsertOpts) {
		if time.Since(started) < 2*time.Second {
			return nil, nil
		}
		return refund{Order: "99"}, nil
	}, nil)
	client := must(river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2}}, PeriodicJobs: []*river.PeriodicJob{cron},
	}))
	must(0, client.Start(ctx))

	http.HandleFunc("POST /{how}/{order}", func(_ http.ResponseWriter, r *http.Request) {
		args, options := refund{r.PathValue("how"), r.PathValue("order")}, river.InsertOpts{MaxAttempts: 3}
		if delay, ok := map[string]time.Duration{"clock": 0, "soon": 20 * time.Second, "later": 72 * time.Hour}[args.How]; ok {
			options.ScheduledAt = time.Now().Add(delay)
		}
		must(client.Insert(r.Context(), args, &options))
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
