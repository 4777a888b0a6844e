// Keeps the cards fresh. An old "keep testing" must never pass for a current one.
"use strict";
const cards = document.getElementById("cards");
let heard = new Date();
let shown = "";

async function refresh() {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), 5000);
  try {
    const answer = await fetch("cards", { cache: "no-store", signal: giveUp.signal });
    if (!answer.ok) throw new Error(answer.statusText);
    const html = await answer.text();
    // Leave the cards alone while someone is copying a command from them.
    const copying = !getSelection().isCollapsed && new Date() - heard < 20000;
    if (!copying) {
      if (html !== shown) cards.innerHTML = shown = html;
      heard = new Date();
    }
    document.body.classList.remove("lost");
    document.title = cards.querySelector(".stopped") ? "STOP · seqmon" : "seqmon";
  } catch {
    document.getElementById("heard").textContent = heard.toLocaleString();
    document.body.classList.add("lost");
    document.title = "No connection · seqmon";
  }
  clearTimeout(timer);
  setTimeout(refresh, 2000);
}
setTimeout(refresh, 2000);
