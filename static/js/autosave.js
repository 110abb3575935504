// A form with data-autosave is posted there as it is typed in.
// Saves leave one at a time, and what the user does next waits for them, so old text never lands on top of new.
(() => {
  const EVERY_MS = 400;
  const unsaved = new Set();
  let lastWrite = Promise.resolve();
  let underWay = 0;
  let timer;

  const report = (form, text) => form.querySelector("[data-saved]")?.replaceChildren(text);

  async function post(form, values) {
    let response;
    const noteResponse = async (...request) => (response = await fetch(...request));
    await htmx.ajax("POST", form.dataset.autosave, { values, swap: "none", fetch: noteResponse });
    underWay -= 1;
    if (!unsaved.has(form)) report(form, response?.ok ? "Draft saved" : "Not saved");
    if (!response?.ok && form.isConnected) unsaved.add(form);
  }

  function save() {
    timer = clearTimeout(timer);
    for (const form of unsaved) {
      const values = Object.fromEntries(new FormData(form));
      underWay += 1;
      lastWrite = lastWrite.then(() => post(form, values));
    }
    unsaved.clear();
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.form?.dataset.autosave || target.type === "file") return;
    unsaved.add(target.form);
    report(target.form, "");
    timer ??= setTimeout(save, EVERY_MS);
  });
  // The last two try again after a failure.
  for (const name of ["focusout", "refresh", "tick"]) document.addEventListener(name, save);

  // Letters typed into a form that is being sent would come back as a draft of the sent text.
  document.addEventListener("beforeinput", (event) => {
    if (event.target.form?.matches("[data-autosave].htmx-request")) event.preventDefault();
  });

  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (!["click", "submit", "change"].includes(ctx.sourceEvent.type)) return;
    save();
    ctx.fetch = (...request) => {
      const response = lastWrite.then(() => fetch(...request));
      if (ctx.sourceElement.closest("[data-autosave]")) lastWrite = response.catch(() => {});
      return response;
    };
  });

  addEventListener("beforeunload", (event) => {
    save();
    if (underWay) event.preventDefault();
  });
})();
