// Reads package gate's testdata/baselines.json from stdin.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { filedAs, parseBaseline, rulingIn, withRulings } from "../assets/scripts/baseline.js";

const { files, carries } = await json(process.stdin);
const asWritten = (value) => JSON.parse(JSON.stringify(value));
assert.ok(files.length > 0 && carries.length > 0);

for (const { reason, file, want } of files) {
  const parse = () => asWritten(parseBaseline(JSON.stringify(file)));
  test(reason, () => (want ? assert.deepEqual(parse(), want) : assert.throws(parse)));
}
for (const { reason, old, fresh, want } of carries) {
  test(reason, () => assert.deepEqual(asWritten(withRulings(fresh, (print) => rulingIn(old, filedAs(old, fresh, print)))), want));
}
