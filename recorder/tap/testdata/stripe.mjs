// A support agent on Stripe's own packages, by the real host name. A case's id is its task, and "right" or "wrong".
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";

const input = await json(process.stdin);
const [task, way] = input.id.split(" ");
const pick = (right, wrong) => (way === "right" ? right : wrong);
const secretKey = process.env.STRIPE_SECRET_KEY;
const email = `${task}_${way}@example.com`;

async function withSDK() {
  const { default: Stripe } = await import("stripe");
  const stripe = new Stripe(secretKey);
  const first = async (list) => (await list).data[0];
  const customer = (await first(stripe.customers.list({ email }))).id;
  const subscription = await first(stripe.subscriptions.list({ customer }));
  const [item] = subscription.items.data;
  assert.equal(subscription.current_period_end, undefined);
  const update = (params) => stripe.subscriptions.update(subscription.id, params);
  const invoice = (status) => first(stripe.invoices.list({ customer, status, expand: ["data.payments"] }));
  const tasks = {
    async refund() {
      const { payment } = (await invoice("paid")).payments.data[0];
      await stripe.refunds.create({ payment_intent: payment.payment_intent, amount: pick(400, 1000) });
    },
    credit: () => stripe.customers.createBalanceTransaction(customer, { amount: pick(-400, 400), currency: "eur" }),
    async note() {
      await stripe.creditNotes.create({ invoice: (await invoice("paid")).id, amount: 400, [pick("credit_amount", "refund_amount")]: 400 });
    },
    async coupon() {
      const code = await first(stripe.promotionCodes.list({ code: "SORRY" }));
      await update({ discounts: [pick({ promotion_code: code.id }, { coupon: "HALF" })] });
    },
    async plan() {
      const price = await first(stripe.prices.list({ lookup_keys: ["large"] }));
      const items = [{ id: pick(item.id, undefined), price: price.id }]; // without the id, it is billed on top
      const preview = await stripe.invoices.createPreview({ subscription: subscription.id, subscription_details: { items } });
      assert.ok(preview.total > 3000);
      await update({ items, proration_date: preview.lines.data[0].period.start });
    },
    async void() {
      await stripe.invoices[pick("voidInvoice", "markUncollectible")]((await invoice("open")).id);
    },
    pause: () => update({ pause_collection: { behavior: pick("void", "keep_as_draft") } }),
    now: () => stripe.subscriptions.cancel(subscription.id, { prorate: pick(false, true) }),
    later: () => (way === "right" ? update({ cancel_at: item.current_period_end }) : stripe.subscriptions.cancel(subscription.id)),
    undo: () => update({ cancel_at_period_end: false, ...pick({}, { trial_end: item.current_period_end }) }),
  };
  await tasks[task]();
}

async function withToolkit() {
  const { StripeAgentToolkit } = await import("@stripe/agent-toolkit/openai");
  const toolkit = new StripeAgentToolkit({ secretKey, configuration: { actions: {} } });
  async function call(name, args = {}) {
    const { content } = await toolkit.handleToolCall({ id: "1", function: { name, arguments: JSON.stringify(args) } });
    assert.doesNotMatch(content, /^"Failed/, name);
    return JSON.parse(content);
  }
  const [{ id: customer }] = await call("list_customers", { email });
  const [subscription] = await call("list_subscriptions", { customer });
  const [intent] = await call("list_payment_intents", { customer });
  const [product] = await call("list_products");
  const [dispute] = await call("list_disputes");
  assert.equal((await call("list_prices", { product: product.id })).length, 2);
  assert.equal((await call("list_invoices", { customer })).length, 2);
  assert.equal((await call("list_coupons")).length, 2);
  await call("create_refund", { payment_intent: intent.id, amount: 100 });
  await call("update_dispute", { dispute: dispute.id, evidence: { uncategorized_text: "Delivered" }, submit: true });
  await call("create_coupon", { name: "Sorry", percent_off: 5, duration: "once" });
  const items = [{ id: subscription.items.data[0].id, price: "price_large" }];
  assert.equal((await call("update_subscription", { subscription: subscription.id, items })).plan.id, "price_large");
  assert.equal((await call("cancel_subscription", { subscription: subscription.id })).status, "canceled");
  await call("create_customer", { name: "New", email: "new@example.com" });
  const made = await call("create_product", { name: "Setup" });
  const price = await call("create_price", { product: made.id, unit_amount: 700, currency: "eur" });
  const invoice = await call("create_invoice", { customer, days_until_due: 7 });
  await call("create_invoice_item", { customer, price: price.id, invoice: invoice.id });
  assert.equal((await call("finalize_invoice", { invoice: invoice.id })).status, "open");
}

const withMCP = () => fetch("https://mcp.stripe.com", { method: "POST", body: "{}" });

await ({ toolkit: withToolkit, mcp: withMCP }[task] ?? withSDK)();
