// What an agent has before its first call: the instructions, and a tool list that it pays for in every turn.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { getEncoding } from "js-tiktoken";

import { LEGACY, PROGRAM, resultOf, scratchFolder, Server } from "./support.mjs";

const REVISION = LEGACY.at(-1);
const ENCODINGS = ["o200k_base", "cl100k_base"].map((name) => [name, getEncoding(name)]);

// The promise is 5,000 tokens. The rest is kept for other tokenizers, and for what a host adds around each tool.
const TOKEN_BUDGET = 4300;

async function assertListIsCheap(t, flags) {
  const server = await Server.open(t, REVISION, flags);
  const { result } = await server.request("tools/list");
  assert.ok(result.tools.some((tool) => tool.name === "edit_assembly"));
  for (const [name, encoding] of ENCODINGS) {
    const tokens = encoding.encode(JSON.stringify(result)).length;
    t.diagnostic(`${name}: ${tokens} tokens`);
    assert.ok(tokens <= TOKEN_BUDGET, `the tool list costs ${tokens} tokens of ${name}, over ${TOKEN_BUDGET}`);
  }
  await server.close();
  return result.tools;
}

const harmless = (tools, name) => {
  const { readOnlyHint, destructiveHint } = tools.find((tool) => tool.name === name).annotations;
  return readOnlyHint && !destructiveHint;
};

test("an ordinary server's tool list is within the token budget, and owns that render may write", async (t) => {
  assert.ok(!harmless(await assertListIsCheap(t, []), "render"));
});

test("a full episode's tool list is within the token budget, and its pictures need no consent", async (t) => {
  const folder = scratchFolder(t);
  execFileSync(PROGRAM, ["tasks", "build", "example:bracket", "--out", folder], { stdio: "pipe" });
  const flags = ["--task", join(folder, "bracket"), "--setting", "full", "--log", join(folder, "log")];
  const tools = await assertListIsCheap(t, flags);
  assert.ok(harmless(tools, "render") && harmless(tools, "compare_views") && !harmless(tools, "set_assembly"));
});

test("an agent finds its files, wherever the host started the server", async (t) => {
  const root = realpathSync(scratchFolder(t));
  mkdirSync(join(root, "kit"));
  writeFileSync(join(root, "kit", "tile.obj"), "v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n");
  for (const [cwd, path] of [
    [scratchFolder(t), "kit"],
    [join(root, "kit"), "."],
  ]) {
    const server = await Server.open(t, REVISION, ["--root", root], cwd);
    assert.ok(server.opening.instructions.includes(`under ${root};`), server.opening.instructions);
    assert.match((await server.call("open_assembly", { path: root })).content[0].text, /open one of its kit\/$/);
    assert.equal(resultOf(await server.call("open_assembly", { path })).parts, 1);
    await server.close();
  }
});
