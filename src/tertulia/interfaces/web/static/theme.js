// A blocking script, so that the first paint already has the chosen theme.
try {
  document.documentElement.dataset.theme = localStorage.getItem("tertulia.theme") ?? "";
} catch {
  // With storage switched off, the system's theme applies.
}
