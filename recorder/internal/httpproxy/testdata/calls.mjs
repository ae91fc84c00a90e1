import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

async function post(module, url) {
  const [reply] = await once(module.request(url, { method: "POST", agent: new module.Agent() }).end(), "response");
  return text(reply);
}

const fetched = await fetch("https://hooks.chat.invalid/fetch", { method: "POST" });
console.log(await fetched.text(), await post(https, "https://hooks.chat.invalid/a"), await post(http, "http://hooks.chat.invalid:8080/a"));
