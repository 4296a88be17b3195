// The library's counts and running job, kept fresh for whoever watches.

/** @import {Job, Status} from "./types.js" */
import * as api from "./api.js";
import { number } from "./format.js";

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 15_000;
const VERBS = { scan: "Scanning", write: "Writing", undo: "Undoing", learn: "Learning" };

/** @type {Status | undefined} */
let latest;
let asked = 0;
let timer = 0;
const changes = new EventTarget();

/** Calls `watcher` now and after every change. @param {(status: Status) => void} watcher @param {AbortSignal} [signal] */
export function watchStatus(watcher, signal) {
  const tell = () => latest && watcher(latest);
  changes.addEventListener("change", tell, { signal });
  tell();
}

export const currentStatus = () => latest;

/** Resolves when there is a status. A view may be shown before. */
export const firstStatus = new Promise((resolve) => changes.addEventListener("change", resolve, { once: true }));

export async function loadStatus() {
  const turn = ++asked;
  const status = await api.status();
  if (turn !== asked) return;
  const changed = JSON.stringify(status) !== JSON.stringify(latest);
  latest = status;
  if (changed) changes.dispatchEvent(new Event("change"));
  refreshStatus(status.job ? BUSY_POLL_MS : IDLE_POLL_MS);
}

/** Asks again after `delay` milliseconds. A failure keeps the old status: views report their own requests' errors. */
export function refreshStatus(delay = 0) {
  clearTimeout(timer);
  timer = setTimeout(() => loadStatus().catch(() => refreshStatus(IDLE_POLL_MS)), delay);
}

/** @param {Job} job */
export const describeJob = ({ kind, done, total, things }) =>
  total ? `${VERBS[kind]}: ${number(done)} of ${number(total)} ${things}` : `${VERBS[kind]}…`;
