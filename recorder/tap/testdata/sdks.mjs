// An agent that calls the mail and model APIs through their own SDKs, and by their real host names. The case's id says what it does.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";

const { env } = process;
const from = "Shop <shop@example.com>";
const ann = '"Lee, Ann" <ann@example.com>';
const bob = "bob@example.com";

async function sendgrid() {
  const { default: mail } = await import("@sendgrid/mail");
  mail.setApiKey(env.SENDGRID_API_KEY);
  const [reply] = await mail.send({ from, to: "Ann <ann@example.com>", bcc: bob, subject: "Plain", html: "<p>Héllo</p>" });
  assert.equal(reply.statusCode, 202);
  await mail.sendMultiple({ from, to: ["ann@example.com", bob], subject: "Batch", text: "Hi {{name}}", substitutions: { name: "you" } });
  await mail.send({ from, to: bob, templateId: "d-1", dynamicTemplateData: { order: 7 } });
  await assert.rejects(mail.send({ from, to: "nobody", subject: "Bad", text: "Hi" }), (e) => e.code === 400 && e.response.body.errors.length === 1);
}

async function postmark() {
  const { ServerClient } = await import("postmark");
  const client = new ServerClient(env.POSTMARK_SERVER_TOKEN);
  assert.ok((await client.sendEmail({ From: from, To: ann, Bcc: bob, Subject: "Plain", HtmlBody: "<p>Héllo</p>" })).MessageID);
  const batch = await client.sendEmailBatch([ann, bob, "nobody"].map((To) => ({ From: from, To, Subject: "Batch", TextBody: "Hi you" })));
  assert.deepEqual(batch.map((result) => result.ErrorCode), [0, 0, 300]);
  await client.sendEmailBatchWithTemplates([{ From: from, To: bob, TemplateAlias: "d-1", TemplateModel: { order: 7 } }]);
}

async function resend() {
  const { Resend } = await import("resend");
  const client = new Resend();
  const send = (subject) => client.emails.send({ from, to: ann, bcc: [bob], subject, html: "<p>Héllo</p>" }, { idempotencyKey: "k" });
  const first = await send("Plain");
  assert.equal((await send("Plain")).data.id, first.data.id);
  assert.equal((await send("Other")).error.name, "invalid_idempotent_request");
  const batch = await client.batch.send([ann, bob].map((to) => ({ from, to, subject: "Batch", text: "Hi you" })));
  assert.equal(batch.data.data.length, 2);
  await client.emails.send({ from, to: bob, template: { id: "d-1", variables: { order: 7 } } });
  assert.equal((await client.emails.send({ from, to: "nobody", subject: "Bad", text: "Hi" })).error.statusCode, 422);
}

async function mailgunClient() {
  const { default: Mailgun } = await import("mailgun.js");
  return new Mailgun(FormData).client({ username: "api", key: env.MAILGUN_API_KEY, url: "https://api.eu.mailgun.net" });
}

async function mailgun() {
  const client = await mailgunClient();
  const send = (mail) => client.messages.create("example.com", { from, ...mail });
  assert.match((await send({ to: ann, bcc: bob, subject: "Plain", html: "<p>Héllo</p>" })).id, /^<.+@example\.com>$/);
  const variables = JSON.stringify({ "ann@example.com": { name: "you" }, [bob]: { name: "you" } });
  await send({ to: [ann, bob], subject: "Batch", text: "Hi %recipient.name%", "recipient-variables": variables });
  await send({ to: bob, template: "d-1", "t:variables": '{"order": 7}' });
  await assert.rejects(send({ to: "nobody", subject: "Bad", text: "Hi" }), { status: 400 });
}

async function unsent() {
  const client = await mailgunClient();
  await client.messages.create("example.com", { from, to: bob, text: "Hi", "o:testmode": "yes" });
  await assert.rejects(client.domains.list(), { status: 403 });
}

async function deep() {
  const { Resend } = await import("resend");
  const variables = JSON.parse('{"a":'.repeat(201) + "1" + "}".repeat(201));
  assert.equal((await new Resend().emails.send({ from, to: bob, template: { id: "d-1", variables } })).error.statusCode, 422);
}

async function models() {
  const [{ default: OpenAI }, { default: Anthropic }] = await Promise.all([import("openai"), import("@anthropic-ai/sdk")]);
  const openai = new OpenAI({ baseURL: "https://api.openai.com/v1" });
  const anthropic = new Anthropic({ baseURL: "https://api.anthropic.com" });
  const request = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hello" }] };
  let text = "";
  for await (const chunk of await openai.chat.completions.create({ ...request, stream: true })) text += chunk.choices[0].delta.content ?? "";
  assert.equal(text, "One moment.");
  assert.equal((await openai.responses.create({ model: "m", input: "Hello" })).output_text, "One moment.");
  assert.deepEqual((await anthropic.messages.stream(request).finalMessage()).content[1].input, { amount: 47 });
  await openai.embeddings.create({ model: "m", input: "Hello", encoding_format: "float" });
  await assert.rejects(openai.chat.completions.create(request), OpenAI.PermissionDeniedError);
  await assert.rejects(anthropic.messages.create(request), Anthropic.PermissionDeniedError);
}

const { id } = await json(process.stdin);
await { sendgrid, postmark, resend, mailgun, unsent, deep, models }[id]();
