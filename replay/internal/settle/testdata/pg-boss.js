import PgBoss from "pg-boss";
import { refund, serve } from "./serve.js";

const boss = new PgBoss({ connectionString: process.env.DATABASE_URL, cronMonitorIntervalSeconds: 1, cronWorkerIntervalSeconds: 1 });
await boss.start();
await boss.createQueue("refund");
await boss.work("refund", { pollingIntervalSeconds: 0.5, includeMetadata: true }, ([job]) => refund(job.data, job.retryCount + 1));
await boss.schedule("refund", "* * * * *", { order: 99 });
serve((data, startAfter) => boss.send("refund", data, { startAfter, retryLimit: 2, retryDelay: 600 }));
