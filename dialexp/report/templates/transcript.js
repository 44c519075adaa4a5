// Draws transcripts. Text from logs only ever becomes a text node.

const FOLDED_CHARACTERS = { said: 900, result: 240 };
const FOLDED_LINES = 8;
const STEERING = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g; // would hide text, or reorder it

/** `name` is a tag with its classes, such as "div.step". Children that are false or null are left out. */
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  const shown = children.flat().filter((child) => child || child === 0);
  made.append(...shown.map((child) => (child instanceof Node ? child : String(child).replace(STEERING, " "))));
  return made;
}

function button(label, onclick, classes = "") {
  return Object.assign(element(`button.${classes}`, label), { onclick });
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The text as a search sees it: in lower case, and with straight quotes. */
function searchable(text) {
  return text.toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"');
}

/** A pattern for the text that is searched for, and for the terms of the marked features; "…" stands for anything. */
function patternOf(searched, terms = []) {
  const literal = (text) => text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replace(/['‘’ʼ]/g, "['‘’ʼ]").replace(/["“”]/g, '["“”]');
  const whole = (term) => `(?<![\\p{L}\\d])${term.split("…").map(literal).join(".{0,80}?")}(?![\\p{L}\\d])`;
  const parts = [searched && literal(searched), ...terms.filter((term) => term?.match(/\p{L}/u)).map(whole)].filter(Boolean);
  return parts.length ? new RegExp(`(${parts.join("|")})`, "iu") : null;
}

function highlighted(text, pattern) {
  return pattern ? text.split(pattern).map((part, k) => (k % 2 ? element("mark", part) : part)) : [text];
}

/** Long text shows its start, unless something to be highlighted comes later. */
function folded(text, most, pattern, length = text.length) {
  const start = text.slice(0, most).split("\n").slice(0, FOLDED_LINES).join("\n");
  if (text.length < start.length + 60) return element("div.text", highlighted(text, pattern));
  const box = element("div.text");
  const toggle = button("", () => show(toggle.ariaExpanded !== "true"), "quiet");
  function show(whole) {
    box.replaceChildren(element("span", highlighted(whole ? text : `${start}…`, pattern)));
    toggle.textContent = whole ? "Fold" : length > text.length ? `Show the start and the end of its ${counted(length, "character")}` : `Show all ${counted(length, "character")}`;
    toggle.ariaExpanded = String(whole);
  }
  const matches = pattern ? text.split(pattern).filter((_, k) => k % 2) : [];
  show(matches.some((match) => !start.includes(match)));
  return element("div", box, toggle);
}

/** A call's arguments by name, each as JSON. Null if they are no JSON object. */
function namedArguments(call) {
  try {
    // A long number must not lose digits, since it may be an id.
    const exact = (_, value, { source } = {}) => (typeof value === "number" && source ? JSON.rawJSON(source) : value);
    const parsed = JSON.parse(call.arguments, exact);
    return call.arguments.startsWith("{") ? new Map(Object.entries(parsed).map(([name, value]) => [name, JSON.stringify(value)])) : null;
  } catch {
    return null;
  }
}

function argumentsView(call, differing, pattern) {
  const named = namedArguments(call);
  if (!named) return call.arguments && element(`div.argument.${differing.length ? "differs" : ""}`, folded(call.arguments, FOLDED_CHARACTERS.said, pattern));
  return [...new Set([...named.keys(), ...differing.filter(Boolean)])].map((name) => {
    const value = named.get(name) ?? "(not given)";
    const shown = folded(value.startsWith('"') ? JSON.parse(value) || value : value, FOLDED_CHARACTERS.said, pattern);
    return element(`div.argument.${differing.includes(name) ? "differs" : ""}`, element("span.soft", name), shown);
  });
}

/** `marking` has the text that is `searched`, and the `features` to mark by their number. */
function stepView(step, marking, beside = null) {
  const marks = step.marks.filter(([number]) => marking.features.has(number));
  const pattern = patternOf(marking.searched, marks.map(([number]) => marking.features.get(number).term));
  const evidence = marks.map(([number, value]) => element("div.evidence", marking.features.get(number).label, value !== null && `: ${value}`));
  const classes = `div.step.${step.kind}.${marks.length ? "marked" : ""}`;
  const turn = element("small", `turn ${step.turn}`);
  if (step.kind !== "call") {
    const words = step.text ? folded(step.text, FOLDED_CHARACTERS.said, pattern) : element("div.soft", step.text === null ? "(not logged)" : "(nothing)");
    return element(classes, turn, element("b", step.kind === "user" ? "User" : "System"), step.state && element("span.soft", ` ${step.state}`), words, evidence);
  }
  const differing = beside?.tool === step.tool ? differingArguments(step, beside) : [];
  const result = (step.result !== null || step.failed) && element(
    `div.result.${step.failed ? "failed" : ""}`,
    element("span.soft", step.failed ? "failed" : "result"),
    folded(step.result || "(empty)", FOLDED_CHARACTERS.result, pattern, step.length),
  );
  return element(classes, turn, element("b", highlighted(step.tool, pattern)), argumentsView(step, differing, pattern), result, evidence);
}

/** What stands before the first step: the system prompt, a crash, and the dialogue's other texts. */
function prefaceView(transcript, prompt, marking) {
  const pattern = patternOf(marking.searched);
  const texts = Object.entries(transcript.texts).map(([name, text]) => element("div.step", element("b", name), folded(text, FOLDED_CHARACTERS.said, pattern)));
  const told = prompt && element("details.step", element("summary.soft", `System prompt, ${counted(prompt.length, "character")}`), element("div.text", prompt));
  return element("div", told, texts, !transcript.steps.length && element("p.soft", "No message was logged."));
}

/** Returns the rows, and a line that leads to the difference which matters most. */
function pairView(transcripts, names, marking, main) {
  const pairs = align(...transcripts.map((transcript) => transcript.steps));
  const first = leadingDifference(pairs, names, main);
  const rows = pairs.map((pair) => {
    const cells = pair.map((step, k) => element(`div.cell.${k ? "alternate" : "baseline"}`, step && [element("div.owner", names[k]), stepView(step, marking, pair[1 - k])]));
    const isCall = pair.some((step) => step?.kind === "call");
    const row = element(`div.pair.${isCall && pair[0]?.tool !== pair[1]?.tool ? "unlike" : ""}`, cells);
    return pair === first?.pair ? element("div.first", element("div.flag", first.said), row) : row;
  });
  const jump = () => rows[pairs.indexOf(first.pair)].scrollIntoView({ block: "center" });
  const lead = element("p.lead", first ? [`${first.said}. `, first.pair && button("Go there", jump, "quiet")] : "The two runs are the same.");
  return { rows, lead };
}
