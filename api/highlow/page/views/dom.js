// Builds and changes elements. Strings are always added as text, so no name can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Keeps a name from being translated, and a right-to-left one from reordering the words around it.
export const playerName = (name) => element("bdi", { translate: false }, name);

// Sets the text or the children of each id. An element that is already right is left alone, so
// that rendering disturbs no focus, selection or click, and a screen reader repeats nothing.
export function setContent(contents) {
  for (const [id, content] of Object.entries(contents)) {
    const node = byId(id);
    const fresh = node.cloneNode(false);
    fresh.append(...[content].flat());
    if (!fresh.isEqualNode(node)) node.replaceChildren(...fresh.childNodes);
  }
}

// Shows each id whose condition is truthy, and hides the others.
export function setVisible(conditions) {
  for (const [id, isShown] of Object.entries(conditions)) byId(id).hidden = !isShown;
}

const lastRendered = new Map();

// Says whether `value` differs from the last render's, for one-off steps such as emptying a box.
export function hasChanged(key, value) {
  const isNew = lastRendered.get(key) !== value;
  lastRendered.set(key, value);
  return isNew;
}

// Returns whether the text was copied. If it was not, it is left selected.
export async function copyFrom(node) {
  getSelection().selectAllChildren(node);
  try {
    await navigator.clipboard.writeText(node.textContent);
    return true;
  } catch {
    return document.execCommand("copy"); // Plain HTTP has no `navigator.clipboard`.
  }
}
