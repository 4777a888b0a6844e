// The pages work without this file. It keeps them fresh, and makes set-up answer as you choose.
"use strict";

// ---- Changing a page in place, so that selected text, focus and typing all survive.

const keyOf = (node) => `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`
  + (node.nodeName === "OPTION" ? node.value : "");

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue; // the reader's choice
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = next;
    while (match && keyOf(match) !== keyOf(child)) match = match.nextSibling;
    // Text is matched only in place: skipping ahead to it would remove the elements between.
    if (!match || (match !== next && child.nodeType !== Node.ELEMENT_NODE)) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== match) next = drop(next);
    morph(match, child);
    next = match.nextSibling;
  }
  while (next) next = drop(next);
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// ---- An old "keep testing" must never pass for a current one.

const live = document.getElementById("live");
const title = document.title;
const firstVersion = live?.dataset.version;
let heard = new Date();

function showLost(what, why) {
  document.getElementById("lost-what").textContent = what;
  document.getElementById("lost-why").textContent = why;
  document.body.classList.add("lost");
  document.title = `${what} · seqmon`;
}

async function refresh() {
  try {
    const answer = await fetch(live.dataset.source, { signal: AbortSignal.timeout(5000) });
    if (answer.status === 401) {
      showLost("THE TOKEN HAS CHANGED", "Ask for the lab's new link. Until then this page is out of date.");
    } else {
      if (!answer.ok) throw new Error(answer.statusText);
      const fresh = parse(await answer.text()).getElementById("live");
      // What only the owner may see leaves the screen when their sign-in runs out.
      if (document.querySelector("[data-private]") && !("owner" in fresh.dataset)) location.reload();
      morph(live, fresh);
      heard = new Date();
      document.body.classList.remove("lost");
      document.body.classList.toggle("outdated", live.dataset.version !== firstVersion);
      document.title = (live.dataset.alert ? `${live.dataset.alert} · ` : "") + title;
    }
  } catch {
    const when = heard.toLocaleString();
    showLost("NO CONNECTION", `seqmon last answered at ${when}. What you see may be out of date: ask before testing.`);
  }
  setTimeout(refresh, 2000);
}
if (live) setTimeout(refresh, 2000);

// ---- Set-up: each change is saved, and the form and its preview follow.

const step = document.getElementById("step");
let updating;

async function update() {
  updating?.abort();
  const mine = (updating = new AbortController());
  const body = new URLSearchParams(new FormData(step));
  body.set("do", "update");
  document.body.classList.add("busy");
  try {
    const answer = await fetch(location.pathname, { method: "POST", body, signal: mine.signal });
    const fresh = parse(await answer.text()).getElementById("step");
    if (fresh && !mine.signal.aborted) morph(step, fresh);
  } catch {
    // The next change or button sends the whole form again.
  }
  if (updating === mine) document.body.classList.remove("busy");
}
step?.addEventListener("change", (event) => event.target.closest("[data-quiet]") || update());
step?.addEventListener("submit", () => updating?.abort());

// ---- Small conveniences.

document.documentElement.classList.add("scripted");
let lastSent = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.timeStamp - lastSent < 2000) event.preventDefault(); // a double click
  else lastSent = event.timeStamp;
});
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-all]")) return;
  for (const box of target.form.elements) if (box.name === "question") box.checked = target.checked;
});
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  const text = document.getElementById(target.dataset.copy);
  getSelection().selectAllChildren(text);
  await navigator.clipboard?.writeText(text.innerText);
  if (navigator.clipboard) target.textContent = "Copied";
});
