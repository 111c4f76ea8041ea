// Typing a mark, editing the rubric, and the lists.

const KINDS = {
  held: "Held back until you have looked",
  again: "For another look",
  note: "Graded, but worth a look",
  ungraded: "Not graded",
};
// The rubric as it was when its editor opened.
let opened = null;
let needingAttention = [];

function readNumber(field, most) {
  const value = /^\s*(\d+[.,]?\d*|[.,]\d+)\s*$/.test(field.value) ? Number(field.value.replace(",", ".")) : NaN;
  field.setCustomValidity(value <= most ? "" : `Type a number from 0 to ${number(most)}.`);
  return value;
}

function overrule(start = null) {
  const { mark } = answer;
  $("out-of").textContent = number(question.points);
  $("typed").value = start ?? mark.given ?? "";
  $("reason").value = mark.reason;
  checkTyped();
  $("overruling").showModal();
  if (start === null) $("typed").select();
  else $("typed").setSelectionRange(1, 1);
}

function checkTyped() {
  const { mark } = answer;
  const score = readNumber($("typed"), question.points);
  const ticked = Object.keys(mark.met).length > 0 && (mark.typed || number(score) !== mark.given);
  $("reason").required = question.written ? ticked : ![null, number(score)].includes(mark.auto);
  $("reason").pattern = ".*\\S.*";
  return score;
}

$("typed").oninput = checkTyped;
$("overruling").onsubmit = (event) => {
  event.preventDefault();
  $("overruling").close();
  giveMark({ do: "type", score: checkTyped(), reason: $("reason").value });
};

function editRubric() {
  if (!question.written) return;
  opened = question.rubric;
  $("from-source").hidden = !opened.source;
  say("edit-failure", "");
  $("editing").showModal();
  fillRows(opened.criteria.length ? opened.criteria : [{ id: "", text: "", worth: 1 }]);
}

function fillRows(criteria) {
  $("rows").replaceChildren(...criteria.map(rubricRow));
  readRows();
  $("rows").querySelector("input")?.select();
}

function rubricRow({ id, text, worth }) {
  const before = opened.criteria.find((each) => each.id === id);
  const was = before && before.text !== text ? `, as “${before.text}”` : "";
  const remove = () => (row.remove(), readRows(), $("editing").querySelector(".main").focus());
  const row = make(
    "div",
    { criterion: id },
    make("input", { value: worth, ariaLabel: "Worth", inputMode: "decimal", required: true }),
    make("textarea", { value: text, ariaLabel: "Criterion", rows: 2, required: true }),
    make("button", { type: "button", className: "plain", onclick: remove }, "Remove"),
    make("small", {}, before ? `Met by ${before.met}${was}` : "New"),
  );
  return row;
}

function addCriterion() {
  $("rows").append(rubricRow({ id: "", text: "", worth: 1 }));
  readRows();
  $("rows").lastChild.firstChild.select();
}

function readRows() {
  const rows = [...$("rows").children].map((row) => ({
    id: row.criterion,
    text: row.children[1].value,
    worth: readNumber(row.firstChild, question.points),
  }));
  const gone = opened.criteria.filter(({ id, met }) => met && !rows.some((row) => row.id === id));
  const losses = gone.map(({ text, met }) => `Without “${text}”, ${met} will lose its worth.`);
  say("sum", [rows.some((row) => isNaN(row.worth)) ? "" : aboutSum(rows), ...losses].join(" ").trim());
  return rows;
}

$("rows").oninput = readRows;
$("rows").onkeydown = (event) => {
  if (event.key !== "Enter" || event.target.tagName !== "TEXTAREA") return;
  event.preventDefault();
  event.target.form.requestSubmit();
};
$("editing").onsubmit = async (event) => {
  event.preventDefault();
  const criteria = readRows().map(({ id, text, worth }) => [id, text, worth]);
  try {
    const action = { question: question.name, before: opened.state, criteria };
    const { notice } = await request("change_rubric", action, "POST");
    turn += 1;
    await refresh();
    $("editing").close();
    notify(notice);
  } catch (error) {
    say("edit-failure", `Not saved. ${error.message}`);
  }
};

function list(title, ...content) {
  $("listing-title").textContent = title;
  $("listed").replaceChildren(...content);
  if (!$("listing").open) $("listing").showModal();
  ($("listed").querySelector("button.item") ?? $("listed")).focus();
}

async function listWhenFetched(title, fetching) {
  const waiting = make("p", { className: "quiet" }, "Reading…");
  list(title, waiting);
  const content = await fetching.catch((error) => [make("p", { className: "caution" }, error.message)]);
  if ($("listing").open && waiting.isConnected) list(title, ...content);
}

async function attentionList() {
  const { items } = await request("attention");
  needingAttention = items;
  $("attention-count").textContent = items.length || "";
  const content = Object.entries(KINDS).flatMap(([kind, heading]) => {
    const rows = items.filter((item) => item.kind === kind).map(attentionItem);
    return rows.length ? [make("h3", {}, heading), ...rows] : [];
  });
  return items.length ? content : [make("p", {}, "Nothing needs attention.")];
}

// The whole list takes a while to read, so between readings its count follows the marker's changes.
function countAttention(action, mark) {
  needingAttention = needingAttention.filter((each) => each.kind === "note" || !sameAnswer(each, action));
  if (mark.why) needingAttention.push(action);
  $("attention-count").textContent = needingAttention.length || "";
}

function attentionItem({ who, text, question: name, id }) {
  const title = overview.questions.find((each) => each.name === name)?.title ?? "";
  const parts = [make("b", {}, who), make("span", {}, make("small", {}, title), text)];
  const onclick = () => ($("listing").close(), show(name, id));
  return id ? make("button", { className: "item", onclick }, ...parts) : make("p", { className: "item" }, ...parts);
}

$("listed").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [...$("listed").querySelectorAll("button.item")];
  const next = step && items[items.indexOf(event.target) + step];
  if (next) (event.preventDefault(), next.focus());
};

async function wholeNotebook() {
  const { who, html } = await request("whole_notebook", { question: question.name, id: answer.id });
  const href = `../../formgrader/submissions/${answer.notebook}/`;
  return [
    make("p", {}, make("a", { href, target: "_blank" }, "Open it in formgrader")),
    make("details", {}, make("summary", {}, "Whose is it?"), who),
    make("div", { innerHTML: html }),
  ];
}
