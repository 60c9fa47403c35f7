// One plant, from up to five photos.
import { $, el, figure, headline, identify, lineage, percent } from "./common.js";

const MOST = 5;
const ORGANS = { auto: "Any organ", leaf: "Leaf", flower: "Flower", fruit: "Fruit", bark: "Bark", habit: "Whole plant" };
let photos = [];
let asked = 0;

function explanation(found) {
  const chance = found.answer && percent(found.answer_probability);
  if (found.answer_rank === "species") return `Probability ${chance}.`;
  if (found.answer) return `Probability ${chance} for the ${found.answer_rank}, but the species is uncertain. A photo of another organ may settle it.`;
  return found.note ?? "No name is certain enough. Compare the candidates, or add a photo of another organ.";
}

function candidate(found) {
  const references = found.references.map(({ url, name }) => figure(url, `Reference photo ${name} of ${found.species}`, "Reference"));
  return el(
    "li",
    { className: "card" },
    el("div", { className: "line" }, el("h3", {}, el("i", {}, found.species)), el("b", {}, percent(found.probability))),
    el("p", { className: "soft" }, [found.common_name, lineage(found)].filter(Boolean).join(" · ")),
    el("progress", { value: found.probability, ariaHidden: "true" }),
    references.length && el("div", { className: "strip" }, figure(photos[0].url, "Your photo", "Yours", "own"), ...references),
  );
}

function say(className, ...content) {
  $("answer").replaceChildren(el("div", { className: `card ${className}` }, ...content));
}

export async function ask(notice) {
  const mine = ++asked; // a slow reply to an earlier question must not replace a later one
  $("candidates").replaceChildren();
  $("answer").replaceChildren();
  if (!photos.length) return;
  say("", el("p", {}, "Identifying…"));
  try {
    const found = await identify(photos);
    if (mine !== asked) return;
    const genus = found.answer_rank === "species" ? found.candidates[0].genus : null;
    say(
      found.answer_rank === "species" ? "answer sure" : "answer",
      el("h2", {}, ...headline(found)),
      found.common_name && el("p", {}, el("b", {}, found.common_name)),
      el("p", {}, explanation(found)),
      el("p", { className: "soft" }, found.answer_rank !== "family" && lineage({ genus, family: found.family })),
      notice && el("p", {}, notice),
    );
    $("candidates").replaceChildren(...found.candidates.map(candidate));
  } catch (error) {
    if (mine === asked) say("answer", el("h2", {}, "No answer"), el("p", {}, error.message));
  }
}

function keep(kept, notice) {
  photos.filter((photo) => !kept.includes(photo)).forEach(({ url }) => URL.revokeObjectURL(url));
  photos = kept;
  $("clear").hidden = !photos.length;
  $("chosen").replaceChildren(...photos.map(chosen));
  ask(notice);
}

function keepAndRefocus(kept) {
  keep(kept);
  document.querySelector("[data-opens=photos]").focus();
}

function chosen(photo, index) {
  const options = Object.entries(ORGANS).map(([value, text]) => el("option", { value, selected: value === photo.organ }, text));
  const onchange = ({ target }) => {
    photo.organ = target.value;
    ask();
  };
  return el(
    "li",
    {},
    el("img", { src: photo.url, alt: photo.file.name }),
    el("select", { ariaLabel: `Organ in photo ${index + 1}`, onchange }, ...options),
    el("button", { ariaLabel: `Remove photo ${index + 1}`, onclick: () => keepAndRefocus(photos.filter((other) => other !== photo)) }, "✕"),
  );
}

export function take(files) {
  const room = MOST - photos.length;
  const added = files.slice(0, room).map((file) => ({ file, organ: "auto", url: URL.createObjectURL(file) }));
  keep([...photos, ...added], files.length > room && `Only the first ${MOST} photos are used. For many plants, use Batch.`);
}

$("clear").onclick = () => keepAndRefocus([]);
