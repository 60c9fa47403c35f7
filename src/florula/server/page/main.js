// Views, the ways in for photos, the checklist and the key.
import * as batch from "./batch.js";
import { $, api, settings } from "./common.js";
import * as single from "./identify.js";
import { search } from "./species.js";

let view = "identify";

function open(name) {
  view = name;
  for (const button of document.querySelectorAll("[data-view]")) {
    button.ariaCurrent = button.dataset.view === name ? "page" : null;
    $(button.dataset.view).hidden = button.dataset.view !== name;
  }
  if (name === "species") search();
}

function take(files) {
  if (!files.length) return;
  if (view === "species") open("identify");
  (view === "batch" ? batch : single).take(files);
}

async function useChecklist(file) {
  try {
    // A copy, since the browser cannot send the file again once it has changed on disk.
    const copy = file && new Blob([await file.arrayBuffer()]);
    let text = "";
    if (copy) {
      const body = new FormData();
      body.append("checklist", copy, file.name);
      const { species, unmatched } = await api("/v1/checklist", body);
      const missing = `${unmatched.length} not in the model: ${unmatched.slice(0, 8).join(", ")}${unmatched.length > 8 ? ", …" : "."}`;
      text = `${file.name} limits answers to ${species} species. ${unmatched.length ? missing : ""}`;
    }
    settings.checklist = copy;
    $("checklist-status").textContent = text;
    $("drop-checklist").hidden = !copy;
    single.ask();
    batch.askAgain();
  } catch (error) {
    $("checklist-status").textContent = error.message + (settings.checklist ? " The earlier checklist still applies." : "");
  }
}

async function connect() {
  try {
    const model = await api("/v1/model");
    $("key-form").hidden = true;
    $("about").textContent = `Model ${model.id} knows ${model.species.toLocaleString()} species.`;
    single.ask();
    batch.askAgain();
  } catch (error) {
    $("about").textContent = error.message;
  }
}

for (const button of document.querySelectorAll("[data-view]")) button.onclick = () => open(button.dataset.view);
for (const button of document.querySelectorAll("[data-opens]")) {
  const input = $(button.dataset.opens);
  button.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (input.id !== "checklist") take(files);
    else if (files.length) useChecklist(files[0]);
  };
}
$("drop-checklist").onclick = () => useChecklist(null);
$("key-form").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("key", $("key").value.trim());
  connect();
};
addEventListener("paste", (event) => take([...event.clipboardData.files]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}

// The part after # is never sent to a server, and is taken out of the history here.
const key = new URLSearchParams(location.hash.slice(1)).get("key");
if (key) {
  sessionStorage.setItem("key", key);
  history.replaceState(null, "", "/");
}
connect();
