// What the browser keeps between visits. Only state.js reads and writes it.

// Several servers can share an origin under different prefixes.
const prefix = `highlow:${location.pathname}:`;

// What the browser would not store. It lasts for this visit.
export const unstored = new Map();

export function recall(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return localStorage.getItem(prefix + key);
  } catch {
    return null;
  }
}

export function recallJson(key) {
  try {
    return JSON.parse(recall(key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, value);
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}
