// Building the page. Text is only ever appended as text, so no name can turn into markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Keeps a right-to-left name from reordering the words round it.
export const nameOf = (name) => element("bdi", {}, name);

// Gives each id its text or its children. What is already right is left alone, so that drawing
// takes no focus, selection or half-made click away, and a screen reader repeats nothing.
export function fill(contents) {
  for (const [id, content] of Object.entries(contents)) {
    const node = byId(id);
    const fresh = node.cloneNode(false);
    fresh.append(...[content].flat());
    if (!fresh.isEqualNode(node)) node.replaceChildren(...fresh.childNodes);
  }
}

export function reveal(conditions) {
  for (const [id, isShown] of Object.entries(conditions)) byId(id).hidden = !isShown;
}

const drawn = new Map();

// Whether `value` is new since the last drawing. For what is done once, such as emptying a box.
export function changed(key, value) {
  const isNew = drawn.get(key) !== value;
  drawn.set(key, value);
  return isNew;
}

export async function copyFrom(node) {
  getSelection().selectAllChildren(node);
  try {
    await navigator.clipboard.writeText(node.textContent);
    return true;
  } catch {
    return document.execCommand("copy"); // Plain HTTP has no `navigator.clipboard`.
  }
}
