// Sends a Node program's outside connections to replaydiff's gateway.
//
// Node's HTTP clients, Stripe's among them, ignore HTTPS_PROXY. But all of them end in
// net.Socket's connect, so the address is changed there. The gateway reads the real
// host from the request, and the program checks the certificate against that host as usual.
"use strict";

const net = require("node:net");

const allowed = new Set((process.env.REPLAYDIFF_ALLOW ?? "").split(","));
const loopback = /^(localhost|127\.[\d.]+|::1|0\.0\.0\.0)$/;

/**
 * Reads the ways in which connect can be called.
 * @param {any[]} args
 * @returns {[Record<string, any>, (() => void) | undefined]} the options and the listener
 */
function normalize(args) {
  const given = Array.isArray(args[0]) ? args[0] : args;
  const listener = given.find((arg) => typeof arg === "function");
  if (typeof given[0] === "object") return [given[0] ?? {}, listener];
  return [{ port: given[0], host: typeof given[1] === "string" ? given[1] : undefined }, listener];
}

/**
 * @param {Record<string, any>} options
 * @returns {boolean} whether the connection would leave the machine without leave
 */
function goesOutside(options) {
  const host = String(options.host ?? "localhost").toLowerCase();
  return !options.path && !loopback.test(host) && !allowed.has(`${host}:${options.port}`);
}

/** @param {URL} gateway */
function redirect(gateway) {
  const connect = /** @type {(...args: any[]) => net.Socket} */ (net.Socket.prototype.connect);
  /**
   * @this {net.Socket}
   * @param {any[]} args
   */
  net.Socket.prototype.connect = function (...args) {
    const [options, listener] = normalize(args);
    if (!goesOutside(options)) return connect.apply(this, args);
    const redirected = { ...options, host: gateway.hostname, port: Number(gateway.port), family: 4 };
    return connect.call(this, redirected, ...(listener ? [listener] : []));
  };
}

if (process.env.REPLAYDIFF_GATEWAY) redirect(new URL(process.env.REPLAYDIFF_GATEWAY));
