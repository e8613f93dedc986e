// Building blocks. Users' text reaches the page only as text nodes and properties, never as markup.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Shows control characters, and those that would reorder the text around them. */
export function plain(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (found) => '\\u' + found.charCodeAt(0).toString(16).padStart(4, '0'));
}

export function duration(millis) {
  const seconds = millis / 1000;
  if (seconds < 1) return `${Math.round(millis)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const colours = new Map();

export function colourOf(client) {
  if (!colours.has(client.id)) {
    colours.set(client.id, `hsl(${(215 + 137.5 * colours.size) % 360} 62% 52%)`);
  }
  return colours.get(client.id);
}

export function whereIs(client) {
  return `${plain(client.host)}, pid ${client.pid}`;
}

export function nameOf(client) {
  const dot = element('span', { className: 'dot' });
  dot.style.background = colourOf(client);
  return element('span', { title: whereIs(client) }, dot,
    element('bdi', {}, plain(client.application || client.host)));
}

export async function fetchJson(path, parameters) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`,
    { signal: AbortSignal.timeout(15000) });
  return response.json();
}

/** Runs a task again and again while the page is in view, with a rest after each run. */
export async function repeat(restMillis, task) {
  for (;;) {
    if (!document.hidden) await task();
    await new Promise((resolve) => setTimeout(resolve, restMillis));
  }
}
