// Toasts, dialogs, menus and filtered lists.
(() => {
  const toasts = document.getElementById("toasts");
  const ask = document.getElementById("ask");

  function complain(text) {
    toasts.append(Object.assign(document.createElement("div"), { className: "toast error", textContent: text }));
  }

  new MutationObserver(() => {
    for (const toast of toasts.children) {
      const isRepeated = toast.nextElementSibling?.textContent === toast.textContent;
      if (isRepeated) toast.remove();
    }
  }).observe(toasts, { childList: true });
  toasts.addEventListener("animationend", (event) => event.target.remove());
  toasts.addEventListener("click", (event) => event.target.closest(".toast")?.remove());

  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const status = ctx.response?.status;
    if (ctx.request.method !== "POST") return;
    if (!status && !ctx.request.signal?.aborted) complain("The server cannot be reached, so that was not saved.");
    else if (status >= 500) complain("Something went wrong on the server, so that was not saved.");
    else if (status < 400 && ask.contains(ctx.sourceElement)) ask.close();
  });

  new MutationObserver(() => {
    if (ask.firstElementChild && !ask.open) ask.showModal();
  }).observe(ask, { childList: true });
  ask.addEventListener("close", () => ask.open || ask.replaceChildren());

  document.addEventListener("click", ({ target }) => {
    const opener = target.closest("[data-opens]");
    if (opener) document.getElementById(opener.dataset.opens).showModal();
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (!menu.firstElementChild.contains(target)) menu.open = false;
    }
  });

  document.addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });

  const shownItems = (list) => [...list.querySelectorAll("[data-item]:not([hidden])")];

  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[data-filter]")) return;
    const words = target.value.toLowerCase().split(/\s+/);
    for (const item of target.closest("[data-filtered]").querySelectorAll("[data-item]")) {
      item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
    }
  });

  document.addEventListener("keydown", (event) => {
    const list = event.target.closest?.("[data-filtered]");
    if (!list) return;
    const items = shownItems(list);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target.matches("[data-filter]")) {
      event.preventDefault();
      items[0]?.click();
    } else if (step && list.matches(".picker")) {
      event.preventDefault();
      (items[Math.max(0, items.indexOf(event.target)) + step] ?? list.querySelector("[data-filter]")).focus();
    } else if (event.key === "Escape" && ask.contains(list)) {
      ask.close();
    }
  });
})();
