// A served agent that polls a table like Oban's, far more often than cases end.
import { setTimeout } from "node:timers/promises";
import { pool, refund, serve } from "./serve.js";

serve((args) => pool.query("insert into oban_jobs (worker, args, state) values ('refund', $1, 'available')", [args]));
for (;;) {
  const { rows } = await pool.query("update oban_jobs set state = 'executing' where state = 'available' returning id, args");
  for (const job of rows) {
    await refund(job.args, 1);
    await pool.query("update oban_jobs set state = 'completed' where id = $1", [job.id]);
  }
  await setTimeout(25);
}
