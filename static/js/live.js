// Live events become DOM events on the body. Whatever part of the page listens for one fetches itself again.
(() => {
  const TICK_MS = 30_000;
  const fire = (name) => document.body.dispatchEvent(new Event(name, { bubbles: true }));
  const offline = document.getElementById("offline");

  document.addEventListener("htmx:ws:before:message:incoming", (event) => {
    event.preventDefault();
    JSON.parse(event.detail.message.data).events.forEach(fire);
  });

  // Events are not kept for a page that was not listening, so it catches up whenever its socket opens.
  document.addEventListener("htmx:ws:after:connection", () => {
    offline.hidden = true;
    document.body.dataset.live = "";
    fire("refresh");
  });
  document.addEventListener("htmx:ws:close", () => {
    offline.hidden = false;
    delete document.body.dataset.live;
  });

  // Time changes what a page shows even when nothing happens.
  setInterval(() => {
    fire("tick");
    if (!document.hidden) fire("watching");
  }, TICK_MS);

  // The token is read afresh each time, as signing in from another tab changes it.
  document.addEventListener("htmx:config:request", (event) => {
    event.detail.ctx.request.headers["X-CSRFToken"] = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  });
})();
