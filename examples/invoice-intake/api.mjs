// A stand-in for a purchasing system. It prints its URL, and forgets its payments when it stops.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const orders = new Map([["PO-1042", { vendor: "Example Office Supplies", total: 1500 }]]);
const payments = new Map();
const repliesByKey = new Map();

function pay({ invoice, order, amount }) {
  if (payments.has(invoice)) return [409, { error: "This invoice is already paid." }];
  if (!(amount > 0 && amount <= orders.get(order)?.total))
    return [422, { error: "No order covers this amount." }];
  payments.set(invoice, { invoice, order, amount });
  return [201, payments.get(invoice)];
}

async function answer(request) {
  const [, collection, id] = request.url.split("/").map(decodeURIComponent);
  if (request.method === "POST" && collection === "payments") {
    const payment = await json(request);
    // A retry carries the key of its first attempt, and gets the same reply.
    const key = request.headers["idempotency-key"] ?? Symbol();
    if (!repliesByKey.has(key)) repliesByKey.set(key, pay(payment));
    return repliesByKey.get(key);
  }
  const found = request.method === "GET" && { orders, payments }[collection]?.get(id);
  return found ? [200, found] : [404, { error: "Not found." }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(() => [400, { error: "Bad request." }]);
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
});

server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
