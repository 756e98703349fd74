// An opened bulk or plan. Live updates change statuses and shrink what a button covers. What the items
// say, and which of them are shown, changes only when the reviewer asks.

import { announce, fill, make, on, parse } from "./dom.js";
import { hold, holdClicks } from "./holds.js";
import { bringIntoView, catchUp, loadPanel, panelOf } from "./items.js";
import { post } from "./posting.js";
import { toast } from "./toasts.js";

const DONE_WITH_AN_ITEM = ["confirm", "save", "discard", "request-changes", "retry", "answer", "resolve"];

const asking = new WeakMap();

const formOf = (bulk) => bulk.querySelector(":scope > form");
const editorOf = (bulk) => bulk.querySelector(".bulk-editor");
export const toggleOf = (line) => line.querySelector(".number > button");

// Opening one item

export async function openLine(line) {
  if (line.matches(".opened")) return;
  const bulk = line.closest(".bulk");
  if (editorOf(bulk)) return toast("Save or cancel your edit to all items first.");
  const other = bulk.querySelector(".line.opened");
  if (other && !closeLine(other)) return;
  line.classList.add("opened");
  bulk.dataset.itemOpen = "";
  toggleOf(line).ariaExpanded = "true";
  toggleOf(line).focus({ preventScroll: true });
  line.append(make("tr", {}, make("td", { className: "slot", colSpan: line.rows[0].cells.length })));
  await loadPanel(line);
  if (line.matches(".opened")) bringIntoView(line);
}

/** False if it has to stay open. */
function closeLine(line) {
  const panel = panelOf(line);
  if (panel?.querySelector("[data-command].htmx-request")) return false; // Its removal would lose the response.
  if (line.querySelector("[data-dirty]")) {
    toast("dirty" in panel.dataset ? "Save or drop your edits to this item first." : "Send or clear what you have typed first.");
    line.scrollIntoView({ block: "nearest" });
    return false;
  }
  if (panel?.matches(":not([data-unread])")) noteAsSeen(line, panel);
  line.classList.remove("opened");
  toggleOf(line).ariaExpanded = "false";
  toggleOf(line).focus({ preventScroll: true });
  line.rows[1].remove();
  const bulk = line.closest(".bulk");
  delete bulk.dataset.itemOpen;
  hold(formOf(bulk));
  return true;
}

/** The table must show this too before the bulk's buttons come back. */
function noteAsSeen(line, { elements: { revision, version } }) {
  const bulk = line.closest(".bulk");
  const { seen } = formOf(bulk).elements;
  const now = seen.value.replace(new RegExp(`${line.dataset.id}:\\S+`), `${line.dataset.id}:${revision.value}:${version.value}`);
  if (now === seen.value) return;
  seen.value = now;
  bulk.dataset.outdated = "";
}

export function finishWith(line) {
  const bulk = line.closest(".bulk");
  if (closeLine(line) && "outdated" in bulk.dataset) redraw(bulk);
}

async function redraw(bulk) {
  const source = formOf(bulk);
  if (source.matches(".htmx-request")) return;
  await htmx.ajax("POST", bulk.dataset.redraw, { source, target: bulk, swap: "outerHTML" }).catch(() => {});
}

on("click", ".line > tr:first-child", (row, event) => {
  const selecting = !event.target.closest("button") && !getSelection().isCollapsed;
  if (selecting || event.target.closest(".tick, a, .contents")) return;
  const line = row.parentElement;
  line.matches(".opened") ? finishWith(line) : openLine(line);
});

on("decided", ".line", (line, { target }) => {
  // The answer has not been swapped in yet.
  if (DONE_WITH_AN_ITEM.includes(target.dataset.command)) setTimeout(() => line.matches(".opened") && finishWith(line));
});

// Drawing the table again keeps the reader's place, ticks and focus.

let place;

on("htmx:beforeSwap", ".bulk", (bulk, { detail }) => {
  if (detail.target !== bulk) return;
  if ("itemOpen" in bulk.dataset) {
    detail.shouldSwap = false;
    bulk.dataset.outdated = ""; // Closing the item asks again.
    return;
  }
  const redrawn = detail.requestConfig.path === bulk.dataset.redraw;
  const line = document.activeElement.closest(".line");
  place = {
    id: line?.dataset.id,
    top: line?.getBoundingClientRect().top,
    ticked: redrawn ? ticked(bulk).map((box) => box.closest(".line").dataset.id) : [],
  };
});

on("htmx:load", ".bulk", (bulk, { target }) => {
  if (target !== bulk) return;
  fitToScreen(bulk);
  const lineOf = (id) => bulk.querySelector(`.line[data-id="${id}"]`);
  for (const line of (place?.ticked ?? []).map(lineOf)) {
    if (line?.querySelector("[data-droppable]")) line.querySelector(".tick input").checked = true;
  }
  countTicks(bulk);
  const line = place?.id && lineOf(place.id);
  if (line) {
    scrollBy(0, line.getBoundingClientRect().top - place.top);
    toggleOf(line).focus({ preventScroll: true });
  }
  place = null;
  update(bulk); // An event may have come while this was on its way.
});

const narrow = matchMedia("(max-width: 760px)");

function fitToScreen(bulk) {
  bulk.querySelector(".lines:not([data-wide])")?.classList.toggle("stacked", narrow.matches);
}

narrow.addEventListener("change", () => document.querySelectorAll(".bulk").forEach(fitToScreen));

// Editing what the items share. Meanwhile the bulk's own buttons are hidden.

on("htmx:load", ".bulk-editor", (editor) => {
  editor.scrollIntoView({ block: "nearest" });
  (editor.querySelector("[aria-invalid]") ?? editor.querySelector("textarea, input:not([type=hidden])")).focus();
});

on("input", ".bulk-editor", (editor) => (editor.dataset.dirty = ""));
on("beforeinput", ".bulk-editor.htmx-request", (_, event) => event.preventDefault());
on("click", "[data-cancels-editor]", (button) => redraw(button.closest(".bulk")));

on("keydown", ".bulk-editor", (editor, event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  editor.querySelector(".primary")?.click();
});

// Dropping and splitting off

const ticked = (bulk) => [...bulk.querySelectorAll(".tick input:checked")];

function countTicks(bulk) {
  const count = ticked(bulk).length;
  if (!count && "ticked" in bulk.dataset) holdClicks(formOf(bulk));
  bulk.toggleAttribute("data-ticked", count > 0);
  for (const counted of bulk.querySelectorAll("[data-ticks-counted]")) counted.textContent = `${count} item${count === 1 ? "" : "s"}`;
}

on("change", ".line .tick input", (box) => countTicks(box.closest(".bulk")));

on("click", ".bulk [data-untick]", (button) => {
  const bulk = button.closest(".bulk");
  const boxes = ticked(bulk);
  for (const box of boxes) box.checked = false;
  countTicks(bulk);
  boxes.at(-1)?.focus({ preventScroll: true });
});

// Live updates

async function update(bulk) {
  const underWay = asking.has(bulk);
  asking.set(bulk, true);
  if (underWay) return;
  while (asking.get(bulk) && bulk.isConnected) {
    asking.set(bulk, false);
    const { value } = formOf(bulk).elements.seen;
    const html = await fetchStates(bulk, value);
    if (html && value === formOf(bulk).elements.seen.value) apply(bulk, parse(html));
  }
  asking.delete(bulk);
}

function fetchStates(bulk, seen) {
  const answer = post(bulk.dataset.states, new URLSearchParams({ seen }), { signal: AbortSignal.timeout(20_000) });
  return answer.catch(() => announce(document.body, "unanswered"));
}

function apply(bulk, fresh) {
  if (!bulk.isConnected) return;
  if (mayFollow(bulk, fresh)) return redraw(bulk);
  const parts = new Map([...bulk.querySelectorAll(":scope > [data-part], :scope > form [data-part]")].map((part) => [part.dataset.part, part]));
  for (const wanted of fresh.querySelectorAll("[data-part]")) {
    const part = parts.get(wanted.dataset.part);
    if (!part) continue;
    if (part.hidden !== wanted.hidden) holdClicks(formOf(bulk));
    for (const name of ["hidden", "disabled", "value"]) if (name in wanted) part[name] = wanted[name];
    part.classList.toggle("primary", wanted.matches(".primary"));
    if (!wanted.querySelector("[data-part]")) fill(part, wanted.innerHTML);
  }
  const lines = new Map([...bulk.querySelectorAll(".line")].map((line) => [line.dataset.id, line]));
  for (const status of fresh.querySelectorAll("[data-status-of]")) {
    const html = status.innerHTML;
    for (const snapshot of status.dataset.statusOf.split(" ")) {
      const [id, , version] = snapshot.split(":");
      const line = lines.get(id);
      if (line) updateLine(line, html, snapshot, version);
      lines.delete(id);
    }
  }
  // Someone else has split these off.
  if (lines.size && fresh.querySelector("[data-status-of]") && !editorOf(bulk)) bulk.dataset.outdated = "";
  countTicks(bulk);
  const lastTryFailed = "outdated" in bulk.dataset && !("itemOpen" in bulk.dataset);
  // This update may have taken away the last thing to confirm.
  if (lastTryFailed || mayFollow(bulk, fresh)) redraw(bulk);
}

/** A plan fills in its steps as it runs. It is drawn again unasked only if nothing can be confirmed. */
function mayFollow(bulk, fresh) {
  const version = fresh.querySelector("[data-plan-version]")?.dataset.planVersion;
  const inUse = ":is([data-part=confirm], [data-part=retry], [data-part=news], [data-asks]):not([hidden])";
  return version && version !== bulk.dataset.version && !("itemOpen" in bulk.dataset) && !formOf(bulk).querySelector(inUse);
}

function updateLine(line, html, snapshot, version) {
  fill(line.rows[0].lastElementChild, html);
  if (line.dataset.version === version) return;
  line.dataset.version = version;
  const box = line.querySelector(".tick input");
  if (box) Object.assign(box, { value: snapshot, checked: box.checked && !!line.querySelector("[data-droppable]") });
  if (line.matches(".opened")) catchUp(line, !!line.querySelector("[data-decidable]"));
}

document.addEventListener("refreshed", () => document.querySelectorAll(".item.open .bulk").forEach(update));
on("opened", ".item[data-bulk]:has([data-dirty])", (item) => update(item.querySelector(".bulk")));
