// Line icons on a 24 by 24 grid.

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const THUMB = "M8 11v9H4v-9zM8 11l4-7c2 0 2.5 1.5 2 3l-.5 3H19q1.5 0 1.2 2l-1.2 6q-.4 2-2 2H8";

const PATHS = {
  alert: `${ring(12, 12, 9)}M12 7.5v5.5M12 16.5v.01`,
  attach:
    "M19 11.5l-7 7a4.5 4.5 0 0 1-6.5-6.5l7.5-7.5a3 3 0 0 1 4.3 4.3L10 16a1.4 1.4 0 0 1-2-2l6.5-6.5",
  backstage: "M3 4h18M5 4v16h4c0-4-1-6-4-7 4-1 7-4 7-9M19 4v16h-4c0-4 1-6 4-7-4-1-7-4-7-9",
  branch: `${ring(7, 18, 2)}${ring(7, 6, 2)}${ring(17, 8, 2)}M7 8v8M17 10c0 4-10 2-10 6`,
  cast:
    `${ring(9, 8, 3.5)}M2.5 20a6.5 6.5 0 0 1 13 0` +
    "M16 4.8a3.5 3.5 0 0 1 0 6.4M18.5 14.5q3 2 3 5.5",
  challenge: `${ring(5, 7, 2)}${ring(5, 17, 2)}${ring(20, 12, 2)}M8 12h7M12 9l3 3-3 3`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  debate: `${ring(4, 12, 2)}${ring(20, 12, 2)}M8 8h8l-2.5-2.5M16 16H8l2.5 2.5`,
  dials: `M4 7h8M16 7h4M4 17h4M12 17h8${ring(14, 7, 2)}${ring(10, 17, 2)}`,
  document: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  down: "M12 5v14M6 13l6 6 6-6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  eye: `M2.5 12q3.5-6.5 9.5-6.5t9.5 6.5q-3.5 6.5-9.5 6.5T2.5 12z${ring(12, 12, 2.5)}`,
  flask: "M9 3.5h6M10 3.5v6L4.8 18.5a1.4 1.4 0 0 0 1.2 2h12a1.4 1.4 0 0 0 1.2-2L14 9.5v-6M7.2 15h9.6",
  folder: "M3.5 6h6l2 2.5h9V19h-17z",
  heart: "M12 20C5 15 3.5 12 3.5 9.2A4.3 4.3 0 0 1 12 8a4.3 4.3 0 0 1 8.5 1.2C20.5 12 19 15 12 20z",
  invite: `${ring(10, 8, 3.5)}M3.5 20a6.5 6.5 0 0 1 13 0M19 8v6M16 11h6`,
  link: "M10 14a4 4 0 0 0 5.7 0l3.3-3.3a4 4 0 0 0-5.7-5.7l-1 1M14 10a4 4 0 0 0-5.7 0L5 13.3a4 4 0 0 0 5.7 5.7l1-1",
  lock: "M5.5 11h13v9h-13zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  menu: "M4 7h16M4 12h16M4 17h10",
  more: `${ring(5, 12, 0.8)}${ring(12, 12, 0.8)}${ring(19, 12, 0.8)}`,
  muted: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM16 9.5l5 5M21 9.5l-5 5",
  onward: "M4 6l7 6-7 6zM13 6l7 6-7 6z",
  pause: "M9 6v12M15 6v12",
  personality: `${ring(12, 9, 3)}M6 21a6 6 0 0 1 12 0M4 6l2 1M20 6l-2 1M12 1.5V3`,
  picture: `M4 5h16v14H4zM4 16.5l5-5 7.5 7.5M14 16.5l2.5-2.5 3.5 3.5${ring(15.5, 9.5, 1)}`,
  plus: "M12 5v14M5 12h14",
  retry: "M19.5 12a7.5 7.5 0 1 1-2.5-5.6L19.5 9M19.5 4v5h-5",
  search: `${ring(11, 11, 6)}M15.5 15.5L20 20`,
  send: "M12 19V5M6 11l6-6 6 6",
  settings: `${ring(12, 12, 3)}M12 2.5l8.2 4.750v9.5L12 21.5l-8.2-4.750v-9.5z`,
  sound: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM15.5 9q2 3 0 6M18.5 6.5q4 5.5 0 11",
  stop: "M7 7h10v10H7z",
  sum: "M17.5 7.5V5h-11l6 7-6 7h11v-2.5",
  table: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14",
  thumbDown: THUMB,
  thumbUp: THUMB,
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13",
};

const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon", `icon-${name}`);
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
