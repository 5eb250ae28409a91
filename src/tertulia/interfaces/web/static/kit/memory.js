// What this browser remembers: the theme, the language and unsent text.

const PREFIX = "tertulia.";

export function recall(key) {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/** An empty value is forgotten. */
export function remember(key, value) {
  try {
    if (value) localStorage.setItem(PREFIX + key, value);
    else localStorage.removeItem(PREFIX + key);
  } catch {
    // Storage is full or switched off. The page works without it.
  }
}
