// Sends each change to the server, which holds all the state, and shows the parts that come back.
"use strict";

const TYPING_PAUSE = 300, POLL = 60, LONGEST_CLICK = 400; // milliseconds
const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const drawn = new Map(); // the HTML that each part was last given
let queue = Promise.resolve(); // one request at a time, so that replies come in order
let unsent = {}, wantsRedraw = false, typing, polling;
let changesUnderWay = 0, isBehind = false;
let click; // settles when the pointer is let go, as a button that is redrawn under it loses the click
let shownAnswer = null, revision;
let wantedFormats = [], takenDownload;

function address(path, more = {}) {
  return `${path}?${new URLSearchParams({ token, ...more })}`;
}

function warn(message) {
  byId("alert").textContent = message;
  byId("alert").hidden = !message;
}

function ask(path, more, options = { method: "POST" }) {
  const isChange = options.method === "POST";
  changesUnderWay += isChange;
  queue = queue.then(async () => {
    try {
      const response = await fetch(address(path, { ...more, ...(revision && { revision }) }), options);
      if (!response.ok) {
        wantedFormats = [];
        isBehind = isChange;
        return warn(await response.text());
      }
      const state = await response.json();
      revision = state.revision;
      await click;
      if (isChange) warn("");
      // A reply that knows nothing of a later change would undo that on the page.
      const isOutdated = changesUnderWay > isChange || Object.keys(unsent).length > 0;
      if (isOutdated) isBehind = true;
      else show(state, more && "step" in more);
    } catch {
      warn("regreport no longer answers. Start it again with regreport app.");
      byId("working").hidden = true;
    } finally {
      changesUnderWay -= isChange;
      if (isBehind && !changesUnderWay && !Object.keys(unsent).length) {
        isBehind = false;
        ask("state", { all: "" }, {});
      }
    }
  });
}

function show(state, isStep) {
  for (const [name, html] of Object.entries(state.parts)) replacePart(name, html, isStep);
  document.body.dataset.view = state.view;
  showProgress(state.progress);
  showAnswer(state.answer, state.progress);
  takeDownloads(state);
  clearTimeout(polling);
  if (state.progress) polling = setTimeout(() => ask("state", {}, {}), POLL);
}

// The files that were asked for are made one by one, each once the answer is there.
function takeDownloads(state) {
  if (state.download && state.download !== takenDownload && wantedFormats.shift()) {
    Object.assign(document.createElement("a"), { href: address("download/report", { number: state.download }), download: "" }).click();
  }
  takenDownload = state.download;
  if (state.progress) return;
  if (!state.answer || state.is_refused) wantedFormats = [];
  if (wantedFormats.length) ask(`do/make/${wantedFormats[0]}`);
}

// Keeps the focus, what is unfolded, any search, and all that is being typed.
function replacePart(name, html, isStep) {
  const part = document.querySelector(`[data-part="${name}"]`), active = document.activeElement;
  if (drawn.get(name) === html) return;
  const hasFocus = part.contains(active);
  if (!isStep && hasFocus && active.name && (isTyped(active) || active.closest("table"))) return drawn.delete(name);
  const open = [...part.querySelectorAll("details[open]")];
  const searches = [...part.querySelectorAll("[data-filters]")];
  part.innerHTML = html;
  drawn.set(name, html);
  for (const old of open) byId(old.id).open = true;
  for (const old of searches) if (byId(old.id)) filter(Object.assign(byId(old.id), { value: old.value }));
  if (hasFocus) (byId(active.id) ?? byId("result")).focus({ preventScroll: true });
}

function showProgress(progress) {
  const box = byId("working"), bar = box.querySelector("progress");
  box.hidden = !progress;
  if (!progress) return;
  const [step, done, total] = progress;
  box.querySelector("span").textContent = step;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

// An earlier answer is dimmed while the next is worked out, and never stays as if it were the new one.
function showAnswer(number, isWorking) {
  const holder = byId("report");
  if (!number) {
    shownAnswer = null;
    if (!isWorking) holder.replaceChildren();
    return holder.classList.add("stale");
  }
  if (number === shownAnswer) return;
  shownAnswer = number;
  const frame = Object.assign(document.createElement("iframe"), { title: "The report", className: "loading" });
  frame.setAttribute("sandbox", "");
  frame.src = address("report", { number });
  frame.onload = () => {
    if (number !== shownAnswer) return frame.remove();
    for (const other of [...holder.children]) if (other !== frame) other.remove();
    frame.className = "";
    frame.dataset.number = number;
    holder.classList.remove("stale");
  };
  holder.append(frame);
}

function isTyped(field) {
  return field.matches("textarea, input:not([type])");
}

function valuesOf(name) {
  const fields = [...document.getElementsByName(name)];
  return fields.filter((one) => one.checked || !["checkbox", "radio"].includes(one.type)).map((one) => one.value);
}

function sendFields() {
  clearTimeout(typing);
  if (!Object.keys(unsent).length) return;
  ask("fields", wantsRedraw ? { redraw: "" } : {}, { method: "POST", body: JSON.stringify(unsent) });
  unsent = {};
  wantsRedraw = false;
}

function takeStep(change) {
  sendFields();
  ask("fields", { step: "" }, { method: "POST", body: JSON.stringify(change) });
}

function upload(role, files) {
  if (isTyped(document.activeElement)) document.activeElement.blur();
  sendFields();
  // A project comes first, as it says what the other files are.
  for (const file of [...files].sort((a, b) => b.name.endsWith(".toml") - a.name.endsWith(".toml"))) {
    if (file.size > Number(document.body.dataset.mostBytes)) return warn(document.body.dataset.tooLarge);
    showProgress(["Reading", 0, 0]);
    ask(`upload/${role}`, { name: file.name }, { method: "POST", body: file });
  }
  ask("state", {}, {});
}

function filter(search) {
  const wanted = search.value.trim().toLowerCase();
  for (const item of byId(search.dataset.filters).querySelectorAll("[data-name]")) {
    item.hidden = !item.dataset.name.toLowerCase().includes(wanted);
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.filters) return filter(target);
  if (target.dataset.upload) {
    upload(target.dataset.upload, target.files);
    target.value = "";
  } else if (target.name) {
    drawn.delete(target.closest("[data-part]").dataset.part);
    unsent[target.name] = valuesOf(target.name);
    wantsRedraw ||= "redraws" in target.dataset;
    clearTimeout(typing);
    typing = setTimeout(sendFields, isTyped(target) ? TYPING_PAUSE : 0);
  }
});

document.addEventListener("click", ({ target }) => {
  const { step, do: action, makes, copies } = target.closest("button")?.dataset ?? {};
  if (step) takeStep(JSON.parse(step));
  if (copies) navigator.clipboard.writeText(byId(copies).textContent);
  if (makes) {
    sendFields();
    if (wantedFormats.push(makes) === 1) ask(`do/make/${makes}`);
  }
  if (action) {
    if (action === "cancel") wantedFormats = [];
    sendFields();
    ask(`do/${action}`);
  }
});

// A way out that needs a value: what was typed ends the field.
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const change = JSON.parse(event.target.dataset.step), [texts] = Object.values(change);
  texts.push(texts.pop() + event.target.querySelector("input").value);
  takeStep(change);
});

document.addEventListener("pointerdown", () => {
  click = new Promise((settle) => {
    addEventListener("pointerup", () => setTimeout(settle), { once: true });
    setTimeout(settle, LONGEST_CLICK);
  });
});

document.addEventListener("focusout", sendFields);
addEventListener("focus", () => ask("state", {}, {})); // another tab may have changed things
addEventListener("pagehide", () => {
  if (Object.keys(unsent).length) navigator.sendBeacon(address("fields"), JSON.stringify(unsent));
});

// The report's frame would take a dropped file for itself.
addEventListener("dragenter", () => document.body.classList.add("dropping"));
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  upload(event.target.closest(".upload")?.querySelector("input").dataset.upload ?? "data", event.dataTransfer.files);
});

ask("state", { all: "" }, {});
