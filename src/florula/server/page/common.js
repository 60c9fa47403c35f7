// What the three views share: the server, and building elements. Text is only ever set as text.

export const $ = (id) => document.getElementById(id);
export const settings = { checklist: null };

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export async function api(path, body) {
  const key = sessionStorage.getItem("key");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(path, { method: body ? "POST" : "GET", body, headers }).catch(() => {
      throw new Error("The server cannot be reached.");
    });
    if (response.status === 503 && attempt < 30) {
      await new Promise((resume) => setTimeout(resume, 1000));
      continue;
    }
    if (response.status === 401) $("key-form").hidden = false;
    const content = await response.json();
    if (!response.ok) throw new Error(content.message);
    return content;
  }
}

export function identify(photos) {
  const body = new FormData();
  for (const { file, organ } of photos) {
    body.append("images", file, file.name || "photo");
    body.append("organs", organ ?? "auto");
  }
  if (settings.checklist) body.append("checklist", settings.checklist, "checklist");
  return api("/v1/identify", body);
}

export const percent = (share) => (share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`);

export const lineage = ({ genus, family }) => [genus && `Genus ${genus}`, family && `Family ${family}`].filter(Boolean).join(" · ");

export function headline({ answer, answer_rank: rank }) {
  if (!answer) return ["Not sure"];
  return [{ genus: "Genus only: ", family: "Family only: " }[rank], el(rank === "family" ? "span" : "i", {}, answer)];
}

export function figure(src, alt, caption, className = "") {
  return el("figure", { className }, el("img", { src, alt, loading: "lazy" }), caption && el("figcaption", {}, caption));
}
