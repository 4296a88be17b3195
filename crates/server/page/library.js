// The library: browse, search, and pick photos to teach a tag.

/** @import {PhotoId} from "./types.js" */
import { decide } from "./decisions.js";
import { fill, h } from "./dom.js";
import { count, day, number } from "./format.js";
import { Grid, range } from "./grid.js";
import { bindKeys } from "./keys.js";
import { button, code, failIn, iconButton, notice, patientSpinner, spinner, unseenHeading } from "./parts.js";
import { MOST_HITS, findPhotos } from "./photos.js";
import { go, link, redraw } from "./route.js";
import { queryOf, searchBar } from "./search-bar.js";
import { currentStatus, firstStatus, watchStatus } from "./status.js";
import { tagInput } from "./tag-input.js";
import { tileTool } from "./tile.js";
import { toast } from "./toast.js";
import { openViewer } from "./viewer.js";

/** @type {Set<PhotoId>} It outlives the view, so that examples can come from several searches. */
const picked = new Set();

/** @param {boolean} filtered */
function nothingFound(filtered) {
  const status = currentStatus();
  if (filtered && status?.photos) {
    const advice = h("p", {}, "Try other words, such as “dog on a beach”, or fewer filters.");
    return notice(
      "search",
      "No photos match",
      advice,
      button("Show all photos", () => go(link("library"))),
    );
  }
  if (status?.job) return notice("photo", "Reading your photos", h("p", {}, "They appear here as the scan goes on."));
  const advice = h("p", {}, "Name a folder of photos when you start. They are only read.");
  return notice("photo", "Your library is empty", advice, code("tagwright serve ~/Pictures"));
}

/** @type {import("./types.js").View} */
export function libraryView(root, params, signal) {
  const query = queryOf(params);
  const filtered = Object.keys(query).length > 0;
  const ranked = Boolean(query.q || query.like);
  const teaching = params.has("teach");
  const search = searchBar(query);
  const date = h("span", { class: "dim" });
  const body = h("div", { class: "body" }, query.q ? patientSpinner("Searching") : spinner("Loading"));
  let anchor = 0;

  const open = () => openViewer(grid, signal);
  const grid = new Grid(
    {
      label: "Photos",
      least: { wide: 180, narrow: 104 },
      overlay: () => [tileTool("check", "pick", "Pick")],
      decorate: (tile, hit) => (tile.ariaSelected = String(picked.has(hit.id))),
      click(action, event) {
        if (action || picked.size || teaching || event.shiftKey || event.ctrlKey || event.metaKey) pick(event.shiftKey);
        else open();
      },
      open,
      drawn: (first) => fill(date, !ranked && first?.taken && day(first.taken)),
    },
    signal,
  );

  /** @param {boolean} span Whether to add all that were shown since the last pick. */
  function pick(span) {
    const hit = grid.current;
    if (!hit) return;
    if (span) {
      const between = range(Math.min(anchor, grid.cursor), Math.max(anchor, grid.cursor) + 1).map(grid.photos.at);
      for (const other of between) if (other && grid.wasShown(other)) picked.add(other.id);
    } else if (!picked.delete(hit.id)) picked.add(hit.id);
    anchor = grid.cursor;
    showPicked();
  }

  function unpick() {
    picked.clear();
    if (teaching) go(link("library", query));
    else showPicked();
  }

  /** @param {string} tag */
  async function teach(tag) {
    if (!picked.size) return toast("Pick a few photos first");
    const resolved = await decide([...picked], tag, "accept");
    if (!resolved) return void (namer.input.value = tag);
    picked.clear();
    if (!signal.aborted) go(link("review", { tag: resolved }));
  }

  function name() {
    if (!picked.size) pick(false);
    namer.input.focus();
  }

  const namer = tagInput("Name their tag", teach, signal);
  const tally = h("strong", { role: "status" });
  const bar = h(
    "div",
    { class: "action-bar picking" },
    iconButton("cross", "Clear the picked photos", unpick),
    tally,
    namer.element,
    button("Teach", namer.submit, { kind: "primary" }),
  );

  function showPicked() {
    bar.hidden = !picked.size && !teaching;
    grid.element.classList.toggle("picking", !bar.hidden);
    fill(tally, picked.size ? `${number(picked.size)} picked` : "Pick a few examples");
    grid.refresh();
  }

  /** @type {number | undefined} The size of the library when the grid was filled. */
  let known;
  const newer = button("Show new photos", redraw, { icon: "refresh", kind: "quiet" });

  async function load() {
    known = currentStatus()?.photos;
    newer.hidden = true;
    const photos = await findPhotos(query, signal);
    if (!filtered) known ??= photos.total;
    // Only the status tells why there are none.
    if (!photos.total) await firstStatus;
    const best = ranked && photos.total === MOST_HITS;
    fill(search.summary, best ? `The best ${count(photos.total, "photo")}` : count(photos.total, "photo"));
    fill(body, photos.total ? grid.element : nothingFound(filtered));
    grid.show(photos);
    if (document.activeElement === root) grid.focus();
  }

  /** @param {import("./types.js").Status} status */
  function follow({ photos, job }) {
    known ??= photos;
    if (photos === known && (photos || job)) return;
    // A scan must not move photos that someone is looking at.
    if (grid.photos.total) newer.hidden = false;
    else if (photos !== known) load().catch(failIn(body, redraw));
    else fill(body, nothingFound(false));
  }

  const similar = () => grid.current && go(link("library", { like: String(grid.current.id) }));
  /** @type {import("./keys.js").Binding[]} */
  const bindings = [
    { keys: ["/"], does: "Search", run: () => search.input.select() },
    { keys: ["f"], does: "Filters", run: search.toggleFilters },
    { keys: ["l"], does: "More like this", run: similar },
    { keys: [" "], does: "Pick; with Shift, up to here", run: (_, event) => pick(event.shiftKey) },
    { keys: ["t"], does: "Teach a tag from those picked", run: name },
    { keys: ["Escape"], does: "Clear those picked", run: unpick },
  ];
  bindKeys({ title: "Library", layer: "view", bindings }, signal);

  search.element.firstElementChild?.append(h("div", { class: "counts" }, newer, date, search.summary));
  fill(root, unseenHeading("Library"), search.element, body, bar);
  showPicked();
  load().then(() => watchStatus(follow, signal), failIn(body, redraw));
}
