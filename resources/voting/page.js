"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const LEFT = 1, RIGHT = 0, TAKEN_BACK = -1;
const DOUBLE_CLICK_MS = 250;
const storageKey = `${data.mark}/${data.round}/${data.pairs[0][0]}`;

// By slot: the choice, the milliseconds that it took, and when it was made.
const answers = {};
let place = 0, shownAt = 0, votedAt = -Infinity;

// The page may be open twice, so what is stored is merged and never only overwritten.
function synchronise() {
  try {
    for (const [slot, kept] of Object.entries(JSON.parse(localStorage.getItem(storageKey)) || {})) {
      if (!answers[slot] || answers[slot][2] < kept[2]) answers[slot] = kept;
    }
    localStorage.setItem(storageKey, JSON.stringify(answers));
  } catch {
    byId("forgetful").hidden = false;
  }
}

const isAnswered = ([slot]) => slot in answers && answers[slot][0] !== TAKEN_BACK;

function record([slot], choice) {
  const when = Math.max(Date.now(), slot in answers ? answers[slot][2] + 1 : 0);
  answers[slot] = [choice, Math.round(performance.now() - shownAt), when];
  byId("saved").textContent = "";
  show();
}

function vote(choice) {
  if (place === data.pairs.length || performance.now() - votedAt < DOUBLE_CLICK_MS) return;
  votedAt = performance.now();
  record(data.pairs[place], choice);
}

function undo() {
  if (place > 0) record(data.pairs[place - 1], TAKEN_BACK);
}

function showItem(side, item) {
  const holder = byId(side).querySelector(".item");
  const pictures = item.pictures.map((src) => Object.assign(new Image(), { src, alt: "The item" }));
  const remark = Object.assign(document.createElement("small"), { textContent: item.remark });
  holder.replaceChildren(...pictures, item.text, ...(item.remark ? [remark] : []));
  holder.classList.toggle("document", item.is_document);
  holder.scrollTop = 0;
  return holder;
}

function show() {
  synchronise();
  const total = data.pairs.length, next = data.pairs.findIndex((pair) => !isAnswered(pair));
  place = next < 0 ? total : next;
  const isDone = place === total;
  byId("place").textContent = isDone ? `All ${total} done` : `${place + 1} of ${total}`;
  Object.assign(byId("bar"), { max: total, value: place });
  byId("voting").hidden = byId("save").hidden = isDone;
  byId("finished").hidden = !isDone;
  byId("undo").disabled = place === 0;
  byId("save").disabled = Object.keys(answers).length === 0;
  if (isDone) {
    byId("as-text").value = savedText();
    return;
  }
  const [, left, right, prompt] = data.pairs[place], items = [data.items[left], data.items[right]];
  Object.assign(byId("prompt"), { textContent: data.prompts[prompt], scrollTop: 0 });
  byId("prompt").hidden = !data.prompts[prompt];
  const isBrief = items.every((item) => !item.pictures.length && /^.{1,80}$/.test(item.text));
  for (const holder of [showItem("left", items[0]), showItem("right", items[1])]) {
    holder.classList.toggle("brief", isBrief);
  }
  shownAt = performance.now();
}

function crc32(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

// In short lines, which no mail program will break in the middle of a number.
function savedText() {
  const votes = Object.entries(answers).map(([slot, answer]) => [Number(slot), ...answer]);
  const check = crc32(data.round + JSON.stringify(votes));
  return [
    `{"${data.mark}": ${data.version}, "round": "${data.round}", "votes": [`,
    votes.map((each) => JSON.stringify(each)).join(",\n"),
    `], "check": ${check}}\n`,
  ].join("\n");
}

function save() {
  const href = URL.createObjectURL(new Blob([savedText()], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: data.file }).click();
  byId("saved").textContent = "Look in your downloads.";
}

document.title = byId("title").textContent = data.title;
byId("question").textContent = data.question;
byId("left").onclick = () => vote(LEFT);
byId("right").onclick = () => vote(RIGHT);
byId("undo").onclick = undo;
byId("save").onclick = byId("finish").onclick = save;
byId("as-text").onfocus = (event) => event.target.select();
document.onkeydown = (event) => {
  const act = { ArrowLeft: () => vote(LEFT), ArrowRight: () => vote(RIGHT), Backspace: undo }[event.key];
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (!act || !isPlain || event.target === byId("as-text")) return;
  event.preventDefault();
  if (!event.repeat) act();
};
document.onvisibilitychange = () => document.hidden || (shownAt = performance.now());
for (const part of document.querySelectorAll("header, footer")) part.hidden = false;
show();
