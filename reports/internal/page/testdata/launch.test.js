// Reads package launch's testdata/reviews.json from stdin.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { against } from "../assets/scripts/launch.js";

const tests = await json(process.stdin);
assert.ok(tests.length > 0);

for (const { reason, case: draft, stored, doubtful, critical, want } of tests) {
  test(reason, () => assert.deepEqual(against({ draft, doubtful, critical }, stored), { code: "", isNew: false, fixed: false, ...want }));
}
