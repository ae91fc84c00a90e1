// Package jobqueue knows the job queues that live in Postgres: their tables, and what state a job is in.
//
// A library is one entry in [libraries] and one file in sql/, which defines these templates:
//
//	jobs      a query with id, name, args, run_at, failures, state and error. The state is waiting, running or failed; other jobs are left out.
//	periodic  a condition on the row j: the library's own clock made this job. Optional.
//	park      statements that keep the row new from running, beside its time. Optional.
//	stamp     statements that change the row new at each write. Optional.
//	wake      statements that start the jobs whose ids are in the array ids, once their time has come. Optional.
//	triggers  further statements for [Queue.Install]. Optional.
package jobqueue

// A library is one layout of a queue's tables.
type library struct {
	name, file string
	// jobs is the table, which is recognised by having the columns. The first of them holds when a job is to run.
	jobs, columns string
	// backlog are the tables that are emptied with it, and others the rest of its bookkeeping, as patterns. All are in one schema.
	backlog, others string
	// channels are the patterns of those on which it notifies.
	channels string
	// realClock says that agent.fake_clock has no effect on its language.
	realClock bool
}

const (
	pgBossTables   = "archive bam instance job_common job_dependency queue queue_stats* schedule subscription version warning"
	graphileTables = "_private_* known_crontabs migrations tasks"
	graphileTopics = "jobs:insert worker:migrate"
)

var libraries = []library{
	// Version 10 and later, then 9 and earlier.
	{name: "pg-boss", file: "pg_boss", jobs: "job", columns: "start_after singleton_key retry_count state", others: pgBossTables, channels: "pgboss*"},
	{name: "pg-boss", file: "pg_boss", jobs: "job", columns: "startafter singletonkey retrycount state", others: pgBossTables},
	// Version 0.16 and later, 0.14 and 0.15, then 0.13 and earlier.
	{
		name: "Graphile Worker", file: "graphile", jobs: "_private_jobs", columns: "run_at task_id max_attempts locked_at",
		backlog: "_private_job_queues", others: graphileTables, channels: graphileTopics,
	},
	{
		name: "Graphile Worker", file: "graphile", jobs: "jobs", columns: "run_at task_id job_queue_id max_attempts locked_at",
		backlog: "job_queues", others: graphileTables, channels: graphileTopics,
	},
	{
		name: "Graphile Worker", file: "graphile", jobs: "jobs", columns: "run_at task_identifier payload max_attempts locked_at",
		backlog: "job_queues", others: graphileTables, channels: graphileTopics,
	},
	{
		name: "River", file: "river", jobs: "river_job", columns: "scheduled_at kind args state errors",
		others: "river_*", channels: "river_* *.river_*", realClock: true,
	},
	{
		name: "Oban", file: "oban", jobs: "oban_jobs", columns: "scheduled_at worker args state errors",
		others: "oban_*", channels: "oban_* *.oban_*",
	},
	{
		name: "GoodJob", file: "good_job", jobs: "good_jobs", columns: "scheduled_at serialized_params performed_at finished_at",
		others: "good_job_*", channels: "good_job",
	},
	{
		name: "Solid Queue", file: "solid_queue", jobs: "solid_queue_jobs", columns: "scheduled_at class_name arguments finished_at",
		backlog: "solid_queue_*_executions solid_queue_semaphores", others: "solid_queue_*",
	},
	{name: "Delayed Job", file: "delayed_job", jobs: "delayed_jobs", columns: "run_at handler attempts locked_at failed_at"},
}
