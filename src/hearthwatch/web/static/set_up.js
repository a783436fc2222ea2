// Conveniences for the set-up pages, which all work without them.
const zone = document.querySelector('input[name="zone"]');
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  });
}

const file = document.querySelector("[data-most-gb]");
file?.addEventListener("change", () => {
  const most = file.dataset.mostGb;
  const isTooLarge = [...file.files].reduce((sum, one) => sum + one.size, 0) > most * 2 ** 30;
  file.setCustomValidity(isTooLarge ? `This is more than ${most} GB. Zip it, or send it in parts.` : "");
});

// A browser shows nothing while it sends a form, and an export can take minutes.
file?.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = file.form, body = new FormData(form, event.submitter), request = new XMLHttpRequest();
  const sending = form.querySelector("[data-sending]"), [said, bar] = sending.children;
  const setBusy = (isBusy) => form.querySelectorAll("button").forEach((button) => (button.disabled = isBusy));
  const fail = (words) => {
    said.textContent = words || "The hub could not be reached, or broke off. Reload the page and try again.";
    said.className = "problem";
    bar.hidden = true;
    setBusy(false);
  };
  request.upload.onprogress = (sent) => (bar.value = sent.loaded / sent.total);
  request.upload.onload = () => (said.textContent = "Reading…");
  request.onerror = () => fail();
  request.onload = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    fail(request.response?.querySelector("main .problem, main p")?.textContent);
  };
  setBusy(true);
  sending.hidden = bar.hidden = false;
  said.className = "";
  said.textContent = "Sending. Keep this page open.";
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(body);
});

// Asking for a page can leave a line in the person's access log, so it is not done for ever.
const live = document.getElementById("live");
let shown = live?.innerHTML;
async function follow(triesLeft) {
  try {
    const text = await (await fetch(live.dataset.from)).text();
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("live");
    if (!fresh) return live.dataset.waiting === "reload" && location.assign(live.dataset.from);
    if (fresh.innerHTML !== shown) live.innerHTML = shown = fresh.innerHTML;
    if (!("waiting" in fresh.dataset)) return;
  } catch {
    // The hub is out of reach for the moment.
  }
  if (triesLeft) setTimeout(follow, 2000, triesLeft - 1);
}
if (live && "waiting" in live.dataset) setTimeout(follow, 700, { long: 450, reload: Infinity }[live.dataset.waiting] ?? 20);
