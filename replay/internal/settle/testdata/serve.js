// What the applications share. POST /HOW/ORDER queues a job that refunds the order:
// now, by the process's clock, soon, later, after two failures (flaky), or never (broken).
import http from "node:http";
import { setTimeout } from "node:timers/promises";
import pg from "pg";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const delays = { clock: 0, soon: 20e3, later: 72 * 3600e3 };

export async function refund({ how, order }, attempt) {
  if (how === "broken" || (how === "flaky" && attempt < 3)) throw new Error("the bank is closed");
  await setTimeout(150); // longer than the wires must be quiet
  await pool.query("update orders set status = 'refunded' where id = $1", [order]);
}

export function serve(queue) {
  http
    .createServer(async (request, reply) => {
      let [, how, order] = request.url.split("/");
      if (how === "case") [, how, order] = JSON.parse(Buffer.concat(await request.toArray())).path.split("/");
      await queue({ how, order }, how in delays ? new Date(Date.now() + delays[how]) : undefined);
      reply.writeHead(202).end();
    })
    .listen(process.env.PORT);
}
