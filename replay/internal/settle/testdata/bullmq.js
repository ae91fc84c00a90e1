import { Queue, Worker } from "bullmq";
import { refund, serve } from "./serve.js";

const connection = { host: "127.0.0.1", port: Number(process.env.APP_REDIS_PORT) };
const queue = new Queue("refund", { connection });
new Worker("refund", (job) => refund(job.data, job.attemptsMade + 1), { connection });
serve((data) => queue.add("refund", data, { attempts: 3, backoff: 200 }));
