// Talk to the server. Changes go out in order, and none is dropped without a word.

const $ = (id) => document.getElementById(id);
const address = location.pathname;
const RETRY_MS = 1500;
const TIMEOUT_MS = 20000;

// What is not saved yet outlasts a reload of the page.
const unsaved = JSON.parse(sessionStorage.getItem(address) ?? "[]");
let sending = false;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

async function request(name, asked = {}, method = "GET") {
  const posted = method === "POST";
  const reply = await fetch(`${address}/${name}?${posted ? "" : new URLSearchParams(asked)}`, {
    method,
    body: posted ? JSON.stringify(asked) : undefined,
    headers: { "X-XSRFToken": document.documentElement.dataset.xsrf },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("The server does not answer. If it has stopped, run priorkit mark again.");
  });
  const body = await reply.json().catch(() => null);
  if (reply.ok && body) return body;
  const message =
    reply.status === 403
      ? "You are no longer signed in. Open the address that priorkit mark printed, in this tab."
      : (body?.message ?? `The server failed (${reply.status}).`);
  throw Object.assign(new Error(message), { refused: [400, 409].includes(reply.status) });
}

const sameAnswer = (one, other) => one.question === other.question && one.id === other.id;
const isUnsaved = (answer) => unsaved.some((action) => sameAnswer(action, answer));

function save(action) {
  unsaved.push(action);
  return sendAll();
}

async function sendAll() {
  showSaving();
  if (sending) return;
  sending = true;
  while (unsaved.length) {
    const [action] = unsaved;
    try {
      const reply = await request("act", action, "POST");
      unsaved.shift();
      for (const later of unsaved) {
        const built = !["comment", "flag"].includes(action.do);
        if (built && sameAnswer(later, action)) later.state = reply.mark.state;
      }
      showFailure("");
      wasSaved(action, reply);
    } catch (error) {
      if (error.refused) {
        unsaved.shift();
        showFailure("");
        wasRefused(action, error.message);
      } else {
        showFailure(`Not saved. ${error.message} Keep this page open: it goes on trying.`);
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    showSaving();
  }
  sending = false;
}

function showFailure(message) {
  if ($("failure").textContent !== message) $("failure").textContent = message;
  $("failure").hidden = !message;
  showSaving();
}

function showSaving() {
  sessionStorage.setItem(address, JSON.stringify(unsaved));
  const failed = unsaved.length > 0 && !$("failure").hidden;
  const refused = $("notices").querySelector(".refused");
  let words = unsaved.length || typingTimer ? "Saving…" : "All saved";
  if (failed || refused) words = `${unsaved.length + $("notices").querySelectorAll(".refused").length} not saved`;
  $("saved").textContent = words;
  $("saved").className = failed || refused ? "failed" : "";
}

// A message about one answer has a way back to it. A refusal stays until it is dismissed.
function notify(message, about = null, refused = false) {
  const text = about ? `${refused ? "Not saved for " : ""}${about.alias}: ${message}` : message;
  const notices = [...$("notices").children];
  if (notices.some((each) => each.firstChild.textContent === text)) return;
  const notice = make("p", { className: refused ? "refused" : "" }, make("span", {}, text));
  const dismiss = () => dismissNotices([notice]);
  if (about && !(answer && sameAnswer(about, answer))) {
    const onclick = () => (dismiss(), show(about.question, about.id));
    notice.append(make("button", { onclick }, "Go to it"));
  }
  notice.append(make("button", { onclick: dismiss }, "Dismiss ", make("kbd", {}, "Esc")));
  $("notices").append(notice);
  showSaving();
}

function dismissNotices(notices) {
  for (const notice of [...notices]) notice.remove();
  showSaving();
}

addEventListener("beforeunload", (event) => {
  saveComment();
  if (unsaved.length) event.preventDefault();
});
