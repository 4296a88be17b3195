// Write: a preview of the files that will change, the write itself, and undoing earlier ones.

/** @import {Write, WriteReport} from "./types.js" */
import * as api from "./api.js";
import { changeList, shortfall } from "./changes.js";
import { settled, watchDecisions } from "./decisions.js";
import { fill, h, latestOnly } from "./dom.js";
import { count, moment } from "./format.js";
import { bindKeys } from "./keys.js";
import { button, failIn, notice, sheet, spinner } from "./parts.js";
import { link } from "./route.js";
import { currentStatus, refreshStatus, watchStatus } from "./status.js";
import { toast, toastError } from "./toast.js";

const STYLES = [
  {
    value: "sidecars",
    name: "Sidecars",
    about: "XMP files beside the photos, for darktable, digiKam and Immich. No photo changes.",
  },
  {
    value: "lightroom",
    name: "For Lightroom",
    about: "Inside JPEGs, and sidecars for RAW. In Lightroom, Save Metadata first and Read Metadata afterwards.",
  },
  {
    value: "embed",
    name: "Inside JPEGs",
    about: "In each JPEG’s own XMP, its image data untouched. Sidecars for the rest.",
  },
];
const STATES = { started: "Interrupted", done: "", undoing: "Partly undone", undone: "Undone" };
const KEY = "tagwright.style";

/** What a write falls short on, and which choice would mend it. @param {WriteReport & {stale?: number}} report */
function caveats(report) {
  const stale =
    report.stale &&
    `Tags that you took back stay inside ${count(report.stale, "JPEG")}. “For Lightroom” or “Inside JPEGs” takes them out.`;
  return [shortfall(report), stale].filter(Boolean).join(" ");
}

/** @type {import("./types.js").View} */
export function writeView(root, _, signal) {
  const nextSignal = latestOnly(signal);
  // Until another is chosen, the style that changes no photo.
  let style = STYLES.find(({ value }) => value === localStorage.getItem(KEY))?.value ?? "sidecars";
  /** Whether the preview on screen is of the chosen style, and has something to write. */
  let ready = false;
  let busy = false;
  const preview = h("section", { class: "card", "aria-label": "Preview" });
  const outcome = h("section", { class: "card", "aria-label": "Problems", hidden: true });
  const history = h("section", { class: "card", "aria-label": "Earlier writes" });

  /** @param {WriteReport} report */
  function showPreview(report) {
    ready = report.files > 0;
    if (!ready && !caveats(report)) {
      const review = h("a", { class: "button", href: link("review") }, "Review tags");
      return fill(
        preview,
        notice(
          "checks",
          "Nothing to write",
          h("p", {}, "Tags that you accept wait here until you write them."),
          review,
        ),
      );
    }
    const title = h("h2", {}, ready ? `${count(report.files, "file")} will change` : "Nothing can be written now");
    const note = h("p", { class: "dim" }, caveats(report) || "This is a preview. A write can be undone.");
    const start =
      ready && button(`Write ${count(report.files, "file")}`, write, { icon: "pen", key: "W", kind: "primary" });
    fill(preview, h("header", {}, h("div", {}, title, note), start), changeList(report));
  }

  async function loadPreview() {
    if (busy) return;
    const signal = nextSignal();
    ready = false;
    fill(preview, spinner("Checking the files"));
    await settled();
    await api.previewWrite(style, signal).then(showPreview, failIn(preview, loadPreview));
  }

  /** @param {string} doing @param {string} did @param {() => Promise<WriteReport>} request */
  async function change(doing, did, request) {
    if (busy) return;
    [busy, ready] = [true, false];
    nextSignal();
    fill(preview, spinner(doing));
    refreshStatus(300);
    try {
      const report = await request();
      toast(`${did} ${count(report.files, "file")}. ${caveats(report)}`);
      const failures = changeList({ ...report, files: 0, details: report.details.filter(({ error }) => error) });
      fill(outcome, h("header", {}, h("h2", {}, "Left as they were")), failures);
      outcome.hidden = !failures;
    } catch (error) {
      toastError(error);
    }
    busy = false;
    refreshStatus();
    loadPreview();
  }

  const write = () => ready && change("Writing", "Wrote", () => api.write(style));
  const undo = (/** @type {Write | undefined} */ write) =>
    write && change("Undoing", "Restored", () => api.undoWrite(write.number));
  const undoLast = () => undo(currentStatus()?.writes.find(({ state }) => state !== "undone"));

  /** @param {Write} write */
  function historyRow(write) {
    const what = h(
      "div",
      { class: "file" },
      `Write ${write.number}: ${count(write.files, "file")}`,
      h("small", {}, moment(write.time)),
    );
    const action = write.state !== "undone" && button("Undo", () => undo(write), { icon: "undo" });
    if (action) action.ariaLabel = `Undo write ${write.number}`;
    return h("li", {}, what, h("small", {}, STATES[write.state]), action);
  }

  const choices = STYLES.map(({ value, name, about }) => {
    const onchange = () => {
      style = value;
      localStorage.setItem(KEY, value);
      loadPreview();
    };
    const radio = h("input", { type: "radio", name: "style", checked: value === style, onchange });
    return h("label", { class: "card choice" }, radio, h("strong", {}, name), h("small", {}, about));
  });

  const bindings = [
    { keys: ["w"], does: "Write what the preview shows", run: write },
    { keys: ["b"], does: "Undo the last write", run: undoLast },
  ];
  bindKeys({ title: "Write", layer: "view", bindings }, signal);
  watchDecisions(loadPreview, signal);
  watchStatus(({ writes }) => {
    history.hidden = !writes.length;
    fill(
      history,
      h("header", {}, h("h2", {}, "Earlier writes")),
      h("ul", { class: "rows" }, ...writes.map(historyRow)),
    );
  }, signal);
  const styles = h("div", { class: "choices", role: "radiogroup", "aria-label": "Where to write" }, ...choices);
  fill(
    root,
    sheet(
      "Write keywords",
      "Put the tags that you accepted where your other programs find them.",
      styles,
      outcome,
      preview,
      history,
    ),
  );
  loadPreview();
}
