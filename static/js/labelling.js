// The labelling page. While its filter is empty, a key presses the button whose data-press names it.
(() => {
  const page = document.getElementById("labelling");

  function onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target !== document.body && !page.contains(target)) return;
    if (page.querySelector("[data-filter]")?.value) return;
    const button = page.querySelector(`[data-press="${CSS.escape(key)}"]`);
    // Enter on an empty filter would give the first label in the alphabet.
    if (!button && !(key === "Enter" && target.matches("[data-filter]"))) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) button?.click();
  }

  document.addEventListener("keydown", onKey, { capture: true });
})();
