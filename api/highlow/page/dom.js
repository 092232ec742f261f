// Building the page. Text is only ever appended as text, so no name can turn into markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function write(texts) {
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
}

export const capitalize = (word) => word[0].toUpperCase() + word.slice(1);
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });
