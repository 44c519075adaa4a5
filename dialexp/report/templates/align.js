// Two runs of one task, step beside step.

const MOST_CELLS = 4e6; // of the alignment's table; longer runs are laid side by side as they come

/** Python gives each call a number that is the `same` for equal calls, and likewise its arguments' `values`. */
function differingArguments(one, other) {
  return Object.keys({ ...one.values, ...other.values }).filter((name) => one.values[name] !== other.values[name]);
}

/** Calls decide the alignment, and messages fill in between them. */
function likeness(one, other) {
  if (one.kind !== other.kind) return -Infinity;
  if (one.kind !== "call") return one.text === other.text ? 2 : 1;
  return one.tool !== other.tool ? 3 : one.same === other.same ? 200 : 100;
}

/** Pairs of steps, with null where one run has none. */
function align(left, right) {
  if (left.length * right.length > MOST_CELLS) {
    return Array.from({ length: Math.max(left.length, right.length) }, (_, k) => [left[k] ?? null, right[k] ?? null]);
  }
  const best = Array.from({ length: left.length + 1 }, () => new Int32Array(right.length + 1));
  const together = (i, j) => likeness(left[i], right[j]) + best[i + 1][j + 1];
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) best[i][j] = Math.max(together(i, j), best[i + 1][j], best[i][j + 1]);
  }
  const pairs = [];
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    if (i < left.length && j < right.length && best[i][j] === together(i, j)) pairs.push([left[i++], right[j++]]);
    else if (i < left.length && best[i][j] === best[i + 1][j]) pairs.push([left[i++], null]);
    else pairs.push([null, right[j++]]);
  }
  return pairs;
}

/** How a pair of steps differs, in words; or null. */
function difference([one, other], names) {
  if (!one || !other || one.kind !== other.kind) {
    const step = one ?? other;
    return `only ${names[one ? 0 : 1]} ${step.kind === "call" ? `calls ${step.tool} here` : "has this message"}`;
  }
  if (one.kind !== "call") return one.text === other.text ? null : "the words differ";
  if (one.tool !== other.tool) return `${names[0]} calls ${one.tool}, and ${names[1]} calls ${other.tool}`;
  const differing = differingArguments(one, other);
  if (differing.length) return `the calls of ${one.tool} differ in ${differing.join(", ") || "their arguments"}`;
  return one.failed === other.failed ? null : `${one.tool} fails only in ${names[one.failed ? 0 : 1]}`;
}

/** No two runs use the same words, so a difference in the calls comes before any other. */
function firstDifference(pairs, names) {
  const hasCall = (pair) => pair.some((step) => step?.kind === "call");
  const pair = pairs.find((pair) => hasCall(pair) && difference(pair, names)) ?? pairs.find((pair) => difference(pair, names));
  if (!pair) return null;
  const sameCalls = !hasCall(pair) && pairs.some(hasCall);
  return { pair, said: `First difference: ${sameCalls ? "the calls do the same, but " : ""}${difference(pair, names)}` };
}

/** A crash or a difference in the writes, as Python found it; or else the first difference. */
function leadingDifference(pairs, names, main) {
  if (!main) return firstDifference(pairs, names);
  const isShown = (pair) => pair.some((step, k) => main.calls.includes(step?.same) && !step.failed && (pair[1 - k]?.same !== step.same || pair[1 - k].failed));
  const lastShared = pairs.findLast((pair) => pair.every(Boolean)) ?? pairs[0];
  const said = main.said.map((part) => (typeof part === "number" ? names[part] : part)).join("");
  return { pair: pairs.find(isShown) ?? lastShared, said: `Main difference: ${said}` };
}
