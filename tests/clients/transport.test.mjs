// Framing, long calls and the process's life. Each server starts in / with no environment, as hosts start it.
import assert from "node:assert/strict";
import { readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { LEGACY, MODERN, resultOf, scratchFolder, Server } from "./support.mjs";

const REVISION = LEGACY.at(-1);

// Copies of a gear that all overlap, each pair differently. The work grows with the square of their number.
async function pileOfGears(server, count) {
  const { assembly } = resultOf(await server.call("open_assembly", { path: "example:gearbox" }));
  const nodes = Array.from({ length: count }, (_, i) => ({
    component_id: `g${i}`,
    library_id: "wheel",
    pose: { position: { x: 0, y: 0, z: 0 }, orientation: { rx: 7.3 * i, ry: 1.7 * i * i, rz: 0 } },
  }));
  resultOf(await server.call("set_assembly", { assembly, nodes }));
  return assembly;
}

test("ids come back unchanged, and notifications and replies get no answer", async (t) => {
  const server = await Server.open(t, REVISION);
  server.notify("notifications/unheard-of");
  server.notify("tools/call", { name: "measure" });
  server.notify("notifications/cancelled", { requestId: 99 });
  server.write('{"jsonrpc":"2.0","id":5,"result":{}}\n\n \r\n');
  for (const id of [0, -1, Number.MAX_SAFE_INTEGER, "", "0", 'é\n"😀']) {
    assert.deepEqual(await server.request("ping", undefined, id), { jsonrpc: "2.0", id, result: {} });
  }
  await server.close();
});

test("a malformed message is refused with the id that it has", async (t) => {
  const server = await Server.open(t, REVISION);
  const cases = [
    ["42", undefined, -32600],
    ['{"id":1,"method":"ping"}', 1, -32600],
    ['{"jsonrpc":"2.0","id":2}', 2, -32600],
    ['{"jsonrpc":"2.0","id":null,"method":"ping"}', undefined, -32600],
    ['{"jsonrpc":"2.0","id":3,"method":"ping","params":[]}', 3, -32602],
    ['{"jsonrpc":"2.0","id":4,"method":"ping","params":{"a":"\\u0000"}}', 4, -32602],
    ['{"jsonrpc":"2.0","id":5,"method":"ping","params":{"a":99999999999999999999}}', 5, -32602],
    ['{"jsonrpc":"2.0","id":6,"method":"ping","params":{"a":"\\ud83d"}}', 6, -32602],
    [Buffer.from([0x22, 0xff, 0x22]), undefined, -32700],
    ["[".repeat(100000), undefined, -32700],
  ];
  for (const [line, id, code] of cases) {
    server.write(line);
    server.write("\n");
    const reply = await server.receive();
    assert.deepEqual([reply.id, reply.error.code], [id, code], String(line).slice(0, 80));
  }
  await server.close();
});

test("a message may be long, come in pieces, and lack its last newline", async (t) => {
  const server = new Server(t);
  const line = (id, padding) => JSON.stringify({ jsonrpc: "2.0", id, method: "ping", params: { padding } });
  const second = line(2, "é".repeat(1e6));
  server.write(`${line(1, "")}\r\n${second.slice(0, 20)}`);
  assert.equal((await server.receive()).id, 1);
  server.process.stdin.end(second.slice(20));
  assert.equal((await server.receive()).id, 2);
  await server.close();
});

test("calls that were sent before the input ended are answered, in order", async (t) => {
  const server = await Server.open(t, MODERN);
  const ids = ["gearbox", "bracket", "nothing"].map((name) =>
    server.send("tools/call", { name: "check_conflicts", arguments: { assembly: `example:${name}` } }),
  );
  server.process.stdin.end();
  for (const id of ids) {
    assert.equal((await server.receive()).id, id);
  }
  await server.close();
});

test("arguments may all arrive as one string", async (t) => {
  const server = await Server.open(t, REVISION);
  const result = resultOf(await server.call("get_assembly", '{"assembly": "example:bracket", "limit": "2"}'));
  assert.equal(result.nodes.length, 2);
  await server.close();
});

for (const revision of [LEGACY[0], MODERN]) {
  test(`${revision}: progress rises, and stops with the answer`, async (t) => {
    const server = await Server.open(t, revision);
    const params = { name: "check_conflicts", arguments: { assembly: await pileOfGears(server, 5) } };
    const id = server.send("tools/call", { ...params, _meta: { progressToken: 0 } });
    let done = 0;
    for (let message; (message = await server.receive()).id !== id; done = message.params.progress) {
      assert.equal(message.params.progressToken, 0);
      assert.ok(message.params.progress > done && message.params.progress <= message.params.total);
      assert.equal("message" in message.params, revision === MODERN);
    }
    assert.ok(done > 0);
    await server.close();
  });
}

test("a long call lets ping through, and when cancelled is not answered and changes nothing", async (t) => {
  const server = await Server.open(t, REVISION);
  const assembly = await pileOfGears(server, 400); // minutes of work, so the call is surely still running below
  const params = { name: "check_conflicts", arguments: { assembly, suggest_fixes: true } };
  const running = server.send("tools/call", { ...params, _meta: { progressToken: "p" } });
  const queued = server.send("tools/call", { name: "set_assembly", arguments: { assembly, nodes: [] } });
  const nextAnswer = async () => {
    const message = await server.receive();
    return message.method ? nextAnswer() : message;
  };
  assert.equal((await server.receive()).method, "notifications/progress");
  const ping = server.send("ping");
  assert.equal((await nextAnswer()).id, ping);
  server.notify("notifications/cancelled", { requestId: queued });
  server.notify("notifications/cancelled", { requestId: running });
  const after = server.send("tools/call", { name: "get_assembly", arguments: { assembly, limit: 1 } });
  const answer = await nextAnswer();
  assert.equal(answer.id, after);
  assert.equal(resultOf(answer.result).total, 400);
  await server.close();
});

test("a call that has no step to report still sends progress", async (t) => {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, "a.step"), "");
  writeFileSync(join(folder, "stuck"), "#!/bin/sh\nexec /bin/sleep 600\n", { mode: 0o700 });
  const variables = { OMNIJIG_CONVERT: join(folder, "stuck"), OMNIJIG_CACHE: join(folder, "cache") };
  const server = await Server.open(t, REVISION, [], folder, variables);
  const params = { name: "open_assembly", arguments: { path: "a.step" } };
  const id = server.send("tools/call", { ...params, _meta: { progressToken: "p" } });
  assert.deepEqual((await server.receive()).params, { progressToken: "p", progress: 1, total: 1, message: "working" });
  server.notify("notifications/cancelled", { requestId: id });
  server.process.stdin.end();
  assert.equal(await server.exit, 0);
});

test("what a library prints does not reach the protocol", async (t) => {
  const server = await Server.open(t, REVISION);
  const target = (descriptor) => readlinkSync(`/proc/${server.process.pid}/fd/${descriptor}`);
  assert.equal(target(1), target(2));
  assert.equal((await server.call("render", { assembly: "example:bracket", size: 64 })).content[1].type, "image");
  await server.close();
});

test("started in /, it reads no file until it is given a root", async (t) => {
  const folder = scratchFolder(t);
  for (const [flags, wanted] of [
    [[], /--root/],
    [["--root", folder], /no such file/],
  ]) {
    const server = await Server.open(t, REVISION, flags);
    assert.match((await server.call("open_assembly", { path: join(folder, "a.json") })).content[0].text, wanted);
    await server.close();
  }
});

test("a client that stops listening ends the server without a signal", async (t) => {
  const server = await Server.open(t, REVISION);
  server.process.stdout.destroy();
  server.send("ping");
  server.process.stdin.end();
  assert.equal(await server.exit, 0);
});
