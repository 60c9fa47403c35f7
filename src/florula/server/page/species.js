// Searching the model's species.
import { $, api, el, figure, lineage } from "./common.js";

let asked = 0;

function card(found) {
  return el(
    "li",
    { className: "card" },
    el("h3", {}, el("i", {}, found.species)),
    el("p", { className: "soft" }, [found.common_name, lineage(found)].filter(Boolean).join(" · ")),
    el("div", { className: "strip" }, ...found.references.map(({ url, name }) => figure(url, `Reference photo ${name}`))),
  );
}

export async function search(offset = 0) {
  const mine = ++asked;
  try {
    const { total, species } = await api(`/v1/species?limit=30&offset=${offset}&q=${encodeURIComponent($("search").value)}`);
    if (mine !== asked) return;
    $("species-list")[offset ? "append" : "replaceChildren"](...species.map(card));
    $("found").textContent = total ? `${total.toLocaleString()} species` : "The model has no such species.";
    $("more").hidden = offset + species.length >= total;
  } catch (error) {
    $("found").textContent = error.message;
  }
}

$("search").oninput = () => search();
$("more").onclick = () => search($("species-list").children.length);
