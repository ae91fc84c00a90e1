// An MCP server on stdio, with one tool that refunds through Stripe's SDK.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import Stripe from "stripe";
import { z } from "zod";

const server = new McpServer({ name: "billing", version: "1" });
server.registerTool("refund", { inputSchema: { amount: z.number() } }, async ({ amount }) => {
  const refund = await new Stripe(process.env.STRIPE_SECRET_KEY, { maxNetworkRetries: 0 }).refunds.create({ charge: "ch_1", amount });
  return { content: [{ type: "text", text: refund.id }] };
});
await server.connect(new StdioServerTransport());
