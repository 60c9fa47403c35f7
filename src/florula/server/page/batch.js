// Many photos, each confirmed or corrected, into a table that `florula add` takes.
import { $, api, el, headline, identify, percent } from "./common.js";

const AT_ONCE = 4;
const rows = new Map();
const waiting = [];
let running = 0;
let skipped = 0;
let unsaved = false;

function refresh() {
  const all = [...rows.values()];
  const done = all.length - waiting.length - running;
  const confirmed = all.filter((row) => row.confirmed).length;
  Object.assign($("progress"), { max: all.length, value: done });
  const repeats = skipped ? `; ${skipped} left out, since their names are already here` : "";
  $("batch-status").textContent = `${done} of ${all.length} identified, ${confirmed} confirmed${repeats}`;
  $("batch-bar").hidden = false;
  $("download").disabled = !confirmed;
}

function confirm(row, confirmed) {
  row.confirmed = confirmed;
  unsaved = true;
  row.item.classList.toggle("confirmed", confirmed);
  Object.assign(row.button, { ariaPressed: String(confirmed), textContent: confirmed ? "Confirmed" : "Confirm" });
}

async function suggest(row) {
  const text = row.input.value.trim();
  const searched = text && text !== row.found?.candidates[0].species;
  const found = searched ? (await api(`/v1/species?limit=12&q=${encodeURIComponent(text)}`)).species : (row.found?.candidates ?? []);
  if (text === row.input.value.trim()) $("names").replaceChildren(...found.map(({ species, common_name }) => el("option", { value: species }, common_name)));
}

function show(row, found) {
  const [first] = found.candidates;
  row.found = found;
  if (!row.edited && !row.confirmed) row.input.value = first.species;
  if (first.references.length) row.likest.replaceChildren(el("img", { src: first.references[0].url, alt: `Reference photo of ${first.species}`, loading: "lazy" }));
  const others = found.candidates.slice(0, 3).map(({ species, probability }) => `${species} ${percent(probability)}`);
  row.text.replaceChildren(el("h3", {}, ...headline(found)), el("p", { className: "soft" }, found.note ?? others.join(" · ")));
}

async function work() {
  if (running >= AT_ONCE || !waiting.length) return;
  const row = waiting.shift();
  running++;
  work();
  try {
    show(row, await identify([row]));
  } catch (error) {
    row.found = null;
    row.text.replaceChildren(el("h3", {}, "No answer"), el("p", { className: "soft" }, error.message.replace("Photo 1", "It")));
  }
  running--;
  refresh();
  work();
}

function add(file, path) {
  const row = { file, path, text: el("div", {}, "Waiting…"), likest: el("div", { className: "likest" }) };
  row.input = el("input", { required: true, pattern: ".*\\S.*", ariaLabel: `Species in ${path}`, onfocus: () => suggest(row) });
  row.input.setAttribute("list", "names");
  row.input.oninput = () => {
    row.edited = true;
    confirm(row, false);
    refresh();
    suggest(row);
  };
  row.button = el("button", { ariaPressed: "false" }, "Confirm");
  const onsubmit = (event) => {
    event.preventDefault();
    confirm(row, !row.confirmed);
    refresh();
    if (row.confirmed) row.item.nextElementSibling?.querySelector("button").focus();
  };
  const photo = el("img", { src: URL.createObjectURL(file), alt: path, loading: "lazy" });
  const words = el("div", {}, row.text, el("p", { className: "soft" }, path));
  row.item = el("li", { className: "card row" }, photo, row.likest, words, el("form", { onsubmit }, row.input, row.button));
  rows.set(path, row);
  waiting.push(row);
  $("rows").append(row.item);
}

export function take(files) {
  for (const file of files) {
    const path = file.webkitRelativePath.split("/").slice(1).join("/") || file.name;
    const isPhoto = file.type.startsWith("image/") || /\.(hei[cf]|avif|tiff?)$/i.test(path);
    if (file.webkitRelativePath && (!isPhoto || /(^|\/)\./.test(path))) continue;
    if (rows.has(path)) skipped++;
    else add(file, path);
  }
  refresh();
  work();
}

export function askAgain() {
  waiting.push(...[...rows.values()].filter((row) => row.found !== undefined && !row.confirmed && !waiting.includes(row)));
  work();
}

$("confirm-sure").onclick = () => {
  for (const row of rows.values()) if (row.found?.answer_rank === "species" && !row.edited) confirm(row, true);
  refresh();
};

$("download").onclick = () => {
  // The apostrophe keeps a spreadsheet from running a name as a formula, and Florula's reader drops it again.
  const cell = (text) => `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const lines = [...rows.values()].filter((row) => row.confirmed).map((row) => `${cell(row.path)},${cell(row.input.value.trim())}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeffpath,species\r\n", ...lines], { type: "text/csv" }));
  el("a", { href, download: "confirmed.csv" }).click();
  unsaved = false;
};

addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
