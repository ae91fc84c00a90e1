-- The columns that matter of the libraries that no test runs, and of older versions of those that one does.
create schema boss9;
create type boss9.job_state as enum ('created', 'retry', 'active', 'completed', 'expired', 'cancelled', 'failed');
create table boss9.job (
    id uuid primary key default gen_random_uuid(), name text not null, data jsonb, state boss9.job_state not null default 'created',
    retrycount int not null default 0, startafter timestamptz not null default now(), createdon timestamptz not null default now(),
    singletonkey text, output jsonb
);
create table boss9.version (version int primary key, maintained_on timestamptz);

create schema graphile13;
create table graphile13.jobs (
    id bigserial primary key, task_identifier text not null, payload json not null default '{}', run_at timestamptz not null default now(),
    attempts int not null default 0, max_attempts int not null default 25, last_error text, locked_at timestamptz
);

create type public.oban_job_state as enum ('available', 'scheduled', 'executing', 'retryable', 'completed', 'discarded', 'cancelled');
create table public.oban_jobs (
    id bigserial primary key, state public.oban_job_state not null default 'available', queue text not null default 'default',
    worker text not null, args jsonb not null default '{}', errors jsonb[] not null default '{}', meta jsonb default '{}',
    scheduled_at timestamp not null default timezone('UTC', now())
);
create table public.oban_peers (name text primary key);

create table public.good_jobs (
    id uuid primary key default gen_random_uuid(), queue_name text, serialized_params jsonb, scheduled_at timestamp, performed_at timestamp,
    finished_at timestamp, error text, created_at timestamp not null default timezone('UTC', now()), cron_key text, executions_count int
);

create table public.solid_queue_jobs (
    id bigserial primary key, class_name text not null, arguments text, scheduled_at timestamp, finished_at timestamp,
    created_at timestamp not null default timezone('UTC', now())
);
create table public.solid_queue_ready_executions (job_id bigint primary key references public.solid_queue_jobs on delete cascade);
create table public.solid_queue_claimed_executions (job_id bigint primary key references public.solid_queue_jobs on delete cascade);
create table public.solid_queue_recurring_executions (job_id bigint primary key references public.solid_queue_jobs on delete cascade);
create table public.solid_queue_failed_executions (job_id bigint primary key references public.solid_queue_jobs on delete cascade, error text);
create table public.solid_queue_scheduled_executions (
    job_id bigint primary key references public.solid_queue_jobs on delete cascade, scheduled_at timestamp not null
);

create table public.delayed_jobs (
    id bigserial primary key, attempts int not null default 0, handler text not null, last_error text,
    run_at timestamp default timezone('UTC', now()), locked_at timestamp, failed_at timestamp
);

-- Production's backlog, and a table that only looks like a queue.
insert into public.oban_jobs (worker, scheduled_at) values ('Backlog', '2020-01-01');
insert into public.delayed_jobs (handler, run_at) values ('--- !ruby/object:Backlog {}', '2020-01-01');
create table public.jobs (id serial primary key, run_at timestamptz, delayed_job_id bigint references public.delayed_jobs);

create table public.versions (id serial primary key, item_type text, item_id int, event text, object text, created_at timestamp);
create table public.outbox (id serial primary key, sent boolean);
create table public.cases (id int, sql text);
