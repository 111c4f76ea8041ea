// The comment box, and the comments that can be reused.

const TYPING_MS = 500;
const MOST_SHOWN = 9;
let typingTimer = null;
// The comment as it stood before the typing that is not yet sent.
let commentBefore = "";
// A comment keeps its number while the question is open, so that the fingers can learn it.
const bankOrder = [];

const paragraphs = (text) => text.split(/\n[ \t]*\n/).map((each) => each.trim()).filter(Boolean);

function saveComment() {
  clearTimeout(typingTimer);
  typingTimer = null;
  const [text, before] = [$("comment").value, commentBefore];
  if (!answer || text === before) return showSaving();
  answer.mark.comment = commentBefore = text;
  change({ do: "comment", text, before });
}

function drawComments(moved) {
  const box = $("comment");
  const { comment } = answer.mark;
  $("commenting").hidden = comment === null;
  const typing = document.activeElement === box;
  if (moved || !typing) box.value = commentBefore = comment ?? "";
  const counts = new Map(question.comments);
  if (!typing) for (const text of paragraphs(box.value)) counts.set(text, counts.get(text) ?? 1);
  question.comments = [...counts];
  const order = [...new Set([...bankOrder, ...counts.keys()])].filter((text) => counts.has(text));
  if (!typing) bankOrder.splice(0, Infinity, ...order);
  $("reusing").hidden = !bankOrder.length;

  const sought = $("search").value.trim().toLowerCase();
  const found = bankOrder.filter((text) => text.toLowerCase().includes(sought));
  const rows = found.slice(0, MOST_SHOWN).map((text) => [text, counts.get(text) ?? 1]);
  const more = found.length - rows.length;
  draw("bank", [rows, more], () => [
    ...rows.map(([text, count], place) =>
      make(
        "button",
        { value: text, onclick: () => reuse(text) },
        make("kbd", {}, place + 1),
        make("span", {}, text),
        make("small", {}, `×${count}`),
      ),
    ),
    make("small", {}, more ? `Search to find ${more} more.` : ""),
  ]);
  const used = paragraphs(box.value);
  for (const button of $("bank").querySelectorAll("button")) button.ariaPressed = used.includes(button.value);
}

// Choosing a comment a second time takes it out again.
function reuse(text) {
  const used = paragraphs($("comment").value);
  const kept = used.filter((each) => each !== text);
  $("comment").value = (kept.length < used.length ? kept : [...used, text]).join("\n\n");
  $("search").value = "";
  saveComment();
}

$("comment").oninput = () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(saveComment, TYPING_MS);
  showSaving();
};
$("comment").onblur = () => {
  saveComment();
  // Otherwise half a sentence that was saved on the way could be offered for reuse.
  question.comments = question.comments.filter(([text]) => bankOrder.includes(text));
  drawComments(false);
};
$("search").oninput = () => drawComments(false);
$("search").onkeydown = (event) => {
  const buttons = $("bank").querySelectorAll("button");
  const byNumber = /^[1-9]$/.test(event.key) && !$("search").value;
  if (!byNumber && event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation();
  buttons[byNumber ? event.key - 1 : 0]?.click();
  $("search").blur();
};
