// Two runs of one task, step beside step.

const MOST_CELLS = 4e6; // of the alignment's table; longer runs are laid side by side as they come

/** A call's arguments by name, each as text. Null if they are no JSON object. */
function namedArguments(call) {
  try {
    // A long number must not lose digits, since it may be an id.
    const exact = (_, value, { source } = {}) => (typeof value === "number" && source ? JSON.rawJSON(source) : value);
    const parsed = JSON.parse(call.arguments, exact);
    if (!call.arguments.startsWith("{")) return null;
    return new Map(Object.entries(parsed).map(([name, value]) => [name, JSON.stringify(value, withSortedKeys)]));
  } catch {
    return null;
  }
}

function withSortedKeys(_, value) {
  const isPlain = value && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1))) : value;
}

function differingArguments(one, other) {
  const [first, second] = [one, other].map((call) => namedArguments(call) ?? new Map([["arguments", call.arguments]]));
  return [...new Set([...first.keys(), ...second.keys()])].filter((name) => first.get(name) !== second.get(name));
}

/** Calls decide the alignment, and messages fill in between them. */
function likeness(one, other) {
  if (one.kind !== other.kind) return -Infinity;
  if (one.kind !== "call") return one.text === other.text ? 2 : 1;
  return one.tool !== other.tool ? 3 : one.arguments === other.arguments ? 200 : 100;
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
  if (differing.length) return `the calls of ${one.tool} differ in ${differing.join(", ")}`;
  return one.failed === other.failed ? null : `${one.tool} fails only in ${names[one.failed ? 0 : 1]}`;
}

/** No two runs use the same words, so a difference in the calls comes before any other. */
function firstDifference(pairs, names) {
  const hasCall = (pair) => pair.some((step) => step?.kind === "call");
  const pair = pairs.find((pair) => hasCall(pair) && difference(pair, names)) ?? pairs.find((pair) => difference(pair, names));
  if (!pair) return null;
  const sameCalls = !hasCall(pair) && pairs.some(hasCall);
  return { pair, said: (sameCalls ? "the calls are the same, but " : "") + difference(pair, names) };
}
