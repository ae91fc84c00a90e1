import { run } from "graphile-worker";
import { refund, serve } from "./serve.js";

const runner = await run({
  connectionString: process.env.DATABASE_URL,
  pollInterval: 500,
  crontab: "* * * * * refund {order:99}",
  taskList: { refund: (payload, { job }) => refund(payload, job.attempts) },
});
serve((payload, runAt) => runner.addJob("refund", payload, { runAt, maxAttempts: payload.how === "broken" ? 25 : 3 }));
