// Wraps the browser's storage, which it may block. Only state.js uses it.

// Several servers can share an origin under different prefixes.
const prefix = `highlow:${location.pathname}:`;

// Values that the browser will not store are held here until the page is closed.
export const inMemory = new Map();

export function getItem(key) {
  if (inMemory.has(key)) return inMemory.get(key);
  try {
    return localStorage.getItem(prefix + key);
  } catch {
    return null;
  }
}

export function getJson(key) {
  try {
    return JSON.parse(getItem(key));
  } catch {
    return null;
  }
}

export function setItem(key, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, value);
    inMemory.delete(key);
  } catch {
    inMemory.set(key, value);
  }
}

// Swagger stores its token, and that token's replacement, under its own path. Release 1.3 used
// `authorized`. An entry with another token stays, since it may be that token's only copy.
export function eraseFromSwagger(token) {
  const tidy = (key) => key.replace(/\/+/g, "/"); // The server also accepts a doubled slash.
  const swaggerPrefix = tidy(`highlow:${location.pathname}docs`);
  try {
    for (const [key, value] of Object.entries(localStorage)) {
      const isSwaggers = tidy(key).startsWith(swaggerPrefix) || key === "authorized";
      if (isSwaggers && value.includes(token)) localStorage.removeItem(key);
    }
  } catch {}
}

// These values belong to one tab, and outlast a reload. The page works without them.
export function getTabJson(key) {
  try {
    return JSON.parse(sessionStorage.getItem(prefix + key));
  } catch {
    return null;
  }
}

export function setTabJson(key, value) {
  try {
    sessionStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {}
}
