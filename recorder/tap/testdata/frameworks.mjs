// An agent built in several common ways, none of which knows of replaydiff. The case's id says which.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";

const { env } = process;
const server = new URL("mcp_server.mjs", import.meta.url).pathname;

async function refund(amount) {
  const { default: Stripe } = await import("stripe");
  await new Stripe(env.STRIPE_SECRET_KEY).refunds.create({ charge: "ch_1", amount });
}

async function genai() {
  const { GoogleGenAI } = await import("@google/genai");
  const { models } = new GoogleGenAI({});
  const request = { model: "flash", contents: "Help", config: { tools: [{ functionDeclarations: [{ name: "refund" }] }] } };
  assert.equal((await models.generateContent(request)).functionCalls[0].name, "refund");
  for await (const chunk of await models.generateContentStream(request)) {
    for (const call of chunk.functionCalls ?? []) await refund(call.args.amount);
  }
  await assert.rejects(models.generateContent(request), { status: 403 });
}

async function viaAISDK(model) {
  const { generateText, streamText, tool } = await import("ai6");
  const { z } = await import("zod");
  const inputSchema = z.object({ amount: z.number() });
  assert.equal((await generateText({ model, prompt: "Help", tools: { refund: tool({ inputSchema }) } })).text, "One moment.");
  const tools = { refund: tool({ inputSchema, execute: ({ amount }) => refund(amount) }) };
  assert.equal(await streamText({ model, prompt: "Help", tools }).text, "One moment.");
}

async function viaMCP(command, ...args) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { default: OpenAI } = await import("openai");
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: [...args, server], env: { STRIPE_SECRET_KEY: env.STRIPE_SECRET_KEY } }));
  const tools = (await client.listTools()).tools.map(({ name, inputSchema }) => ({ type: "function", name, parameters: inputSchema }));
  const reply = await new OpenAI().responses.create({ model: "m", input: "Help", tools });
  const call = reply.output.find((item) => item.type === "function_call");
  await client.callTool({ name: call.name, arguments: JSON.parse(call.arguments) }); // a failure is only a result
  await client.close();
}

async function gateway() {
  const { default: OpenAI } = await import("openai");
  const openai = new OpenAI({ baseURL: "https://router.invalid/api/v1" });
  const moderation = await openai.moderations.create({ input: "Help" });
  assert.deepEqual([moderation.results[0].flagged, moderation._request_id], [false, "req_1"]);
  const { id } = await openai.conversations.create();
  await openai.responses.create({ model: "m", conversation: id, input: "Help" });
  const { data } = await openai.conversations.items.list(id);
  await refund(JSON.parse(data.find((item) => item.type === "function_call").arguments).amount);
}

async function unserved() {
  const { BedrockRuntimeClient, ConverseCommand } = await import("@aws-sdk/client-bedrock-runtime");
  const { generateText } = await import("ai6");
  const { default: OpenAI } = await import("openai");
  const bedrock = new BedrockRuntimeClient({ region: "eu-west-1", credentials: { accessKeyId: "a", secretAccessKey: "b" } });
  await assert.rejects(bedrock.send(new ConverseCommand({ modelId: "m", messages: [] })), (e) => e.$metadata.httpStatusCode === 403);
  env.AI_GATEWAY_API_KEY = "k";
  await assert.rejects(generateText({ model: "anthropic/m", prompt: "Help" }));
  await assert.rejects(new OpenAI({ baseURL: "https://other.invalid/v1" }).chat.completions.create({ model: "m", messages: [] }));
  await refund(47);
}

const python = "import subprocess, sys; subprocess.run(sys.argv[1:], env={'STRIPE_SECRET_KEY': __import__('os').environ['STRIPE_SECRET_KEY']})";
const bare = ["-c", 'exec env -i PATH="$PATH" STRIPE_SECRET_KEY="$STRIPE_SECRET_KEY" "$@"', "sh"];
const ways = {
  genai,
  gateway,
  unserved,
  google: async () => viaAISDK((await import("@ai-sdk/google")).google("flash")),
  anthropic: async () => viaAISDK((await import("@ai-sdk/anthropic")).anthropic("claude")),
  mcp: () => viaMCP(process.execPath),
  mcp_by_python: () => viaMCP("python3", "-c", python, process.execPath),
  mcp_by_path: () => viaMCP("sh", ...bare, "node"),
  mcp_lost: () => viaMCP("sh", ...bare, process.execPath),
};
await ways[(await json(process.stdin)).id]();
