package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// exitGrace is how long an agent that failed has to die by itself, which tells more than our killing it.
const exitGrace = 200 * time.Millisecond

// post gives the case to the worker's served agent. After any failure the agent is dead, so that nothing of this case runs into the next.
func (s *Session) post(ctx context.Context, c recorder.Case, now time.Time) (exit Exit, err error) {
	r := s.runner
	input, err := r.agent.encodeRequest(c)
	if err != nil {
		return Exit{}, err
	}
	server, err := r.serving(s.wires, now)
	if err != nil {
		return Exit{}, err
	}
	limited, cancel := context.WithTimeout(ctx, r.agent.cfg.Agent.Timeout)
	defer cancel()

	started := time.Now()
	reply := server.send(limited, r.agent.cfg.Agent.Serve.Path, input, now)
	exit.Millis, reply.settles = millisSince(started), r.agent.cfg.Settles()
	if !reply.done() {
		select {
		case <-server.done:
		case <-limited.Done():
		case <-time.After(exitGrace):
		}
		server.kill()
	}
	exit.Log = r.output.take()
	if ctx.Err() != nil {
		server.kill()
		return exit, ctx.Err()
	}
	if !reply.done() {
		exit.Problem, err = r.failure(server, reply, exit.Log)
	}
	return exit, err
}

type reply struct {
	connected bool
	status    int
	body      []byte
	err       error
	// settles means that the case goes on until the work is done.
	settles bool
}

// done is false for 202, which says that the work is still to come, when the case will be over.
func (r reply) done() bool {
	return r.err == nil && r.status/100 == 2 && (r.status != http.StatusAccepted || r.settles)
}

func (s *server) send(ctx context.Context, path string, input []byte, now time.Time) reply {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost:"+s.port+path, bytes.NewReader(input))
	if err != nil {
		return reply{err: err}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Replaydiff-Now", moment(now))
	response, err := s.client.Do(request)
	if err != nil {
		return reply{connected: connected.Load(), err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxLog))
	if err == nil {
		_, err = io.Copy(io.Discard, response.Body) // a streamed reply is done only at its end
	}
	return reply{connected: true, status: response.StatusCode, body: body, err: err}
}

// failure explains a reply that is no success, once the server is dead.
func (r *Runner) failure(s *server, reply reply, log string) (*recorder.Problem, error) {
	problem := func(code recorder.Code, subject, format string, args ...any) (*recorder.Problem, error) {
		return &recorder.Problem{Code: code, Subject: subject, Message: fmt.Sprintf(format, args...) + " " + lastWords(log)}, nil
	}
	switch timedOut := errors.Is(reply.err, context.DeadlineExceeded); {
	case timedOut && !reply.connected:
		return problem(recorder.Timeout, "agent.timeout", "The agent did not listen on $PORT within %s.", r.agent.cfg.Agent.Timeout)
	case timedOut:
		return r.agent.problem(context.DeadlineExceeded, log)
	case reply.err == nil && reply.status == http.StatusAccepted:
		return problem(recorder.AgentError, "HTTP 202", "The agent answered 202, so its work was still to come. Have it answer 200 when it is done.")
	case reply.err == nil:
		body := strings.Join(strings.Fields(redact(reply.body, 0, len(reply.body), r.output.secrets)), " ")
		return problem(recorder.AgentError, fmt.Sprint("HTTP ", reply.status), "The agent answered %d: %q.", reply.status, firstBytes(body, maxQuoted))
	case s.ended == nil:
		return problem(recorder.AgentError, "exit status 0", "The agent exited. With agent.serve it must listen on $PORT, and stay.")
	case errors.Is(s.ended, context.Canceled):
		return problem(recorder.AgentError, "no reply", "The agent took the case, but gave no whole HTTP reply.")
	}
	return r.agent.problem(s.ended, log)
}
