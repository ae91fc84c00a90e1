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

/**
 * Gives replaydiff's variables back to a child that is started without them, as an MCP server on stdio is.
 * @param {string} kept a JSON list of each one's name, value and, if it holds a list, separator
 */
function keepVariables(kept) {
  const children = /** @type {any} */ (require("node:child_process"));
  /** @param {Record<string, string | undefined>} given */
  const restored = (given) => {
    if (given.REPLAYDIFF_KEPT) return given;
    /** @type {Record<string, string | undefined>} */
    const env = { ...given, REPLAYDIFF_KEPT: kept };
    for (const [name, value, separator] of JSON.parse(kept)) {
      env[name] = env[name] && separator ? value + separator + env[name] : env[name] || value;
    }
    return env;
  };
  const spawn = children.ChildProcess.prototype.spawn;
  /** @param {{envPairs?: string[]}} options */
  children.ChildProcess.prototype.spawn = function (options) {
    const given = Object.fromEntries((options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
    return spawn.call(this, { ...options, envPairs: Object.entries(restored(given)).map((pair) => pair.join("=")) });
  };
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    const run = children[name];
    children[name] = (/** @type {any[]} */ ...args) => run(...args.map((arg) => (arg?.env ? { ...arg, env: restored(arg.env) } : arg)));
  }
}

if (process.env.REPLAYDIFF_KEPT) keepVariables(process.env.REPLAYDIFF_KEPT);
if (process.env.REPLAYDIFF_GATEWAY) redirect(new URL(process.env.REPLAYDIFF_GATEWAY));
