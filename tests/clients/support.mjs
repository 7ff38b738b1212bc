// What the protocol tests share: the built server, scratch folders, and a client that speaks bare JSON-RPC.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const PROGRAM = process.env.OMNIJIG ?? fileURLToPath(new URL("../../build/omnijig", import.meta.url));
export const LEGACY = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
export const MODERN = "2026-07-28";
export const META = "io.modelcontextprotocol/";

// Hosts pass on next to no environment, so the server gets only the sanitizers' settings.
export const BARE_ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name.endsWith("SAN_OPTIONS")),
);

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "omnijig-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function resultOf(called) {
  assert.ok(!called.isError, called.content[0].text);
  return JSON.parse(called.content[0].text);
}

// A server whose every line of output must be a JSON-RPC message.
export class Server {
  #lines;
  #nextId = 0;
  #meta;

  constructor(t, flags = [], cwd = "/", variables = {}) {
    this.process = spawn(PROGRAM, ["serve", ...flags], { cwd, env: { ...BARE_ENVIRONMENT, ...variables } });
    this.errors = "";
    this.process.stderr.on("data", (bytes) => (this.errors += bytes));
    this.exit = new Promise((resolve) => this.process.on("close", resolve));
    this.#lines = createInterface({ input: this.process.stdout })[Symbol.asyncIterator]();
    t.after(() => this.process.kill());
  }

  static async open(t, revision, flags, cwd, variables) {
    const server = new Server(t, flags, cwd, variables);
    if (revision === MODERN) {
      server.#meta = { [`${META}protocolVersion`]: MODERN, [`${META}clientCapabilities`]: {} };
      server.opening = (await server.request("server/discover")).result;
    } else {
      const params = { protocolVersion: revision, capabilities: {}, clientInfo: { name: "test", version: "1" } };
      server.opening = (await server.request("initialize", params)).result;
      server.notify("notifications/initialized");
    }
    return server;
  }

  write(text) {
    this.process.stdin.write(text);
  }

  notify(method, params) {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", method, params })}\n`);
  }

  // Returns the request's id without waiting.
  send(method, params, id = this.#nextId++) {
    const full = this.#meta ? { ...params, _meta: { ...this.#meta, ...params?._meta } } : params;
    this.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params: full })}\n`);
    return id;
  }

  async receive() {
    const { value, done } = await this.#lines.next();
    assert.ok(!done, `the server ended: ${this.errors}`);
    const message = JSON.parse(value);
    for (const part of [message].flat()) {
      assert.equal(part.jsonrpc, "2.0");
    }
    return message;
  }

  async request(method, params, id) {
    const sent = this.send(method, params, id);
    const reply = await this.receive();
    assert.equal(reply.id, sent);
    return reply;
  }

  async call(name, args) {
    return (await this.request("tools/call", { name, arguments: args })).result;
  }

  // The end of input must end the server cleanly, with nothing more said.
  async close() {
    this.process.stdin.end();
    assert.equal((await this.#lines.next()).value, undefined);
    assert.equal(await this.exit, 0, this.errors);
  }
}
