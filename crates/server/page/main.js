// Shows the view that the address names, or asks for a token.

import { ApiError } from "./api.js";
import { undo } from "./decisions.js";
import { fill, latestOnly } from "./dom.js";
import { showHelp } from "./help.js";
import { bindKeys } from "./keys.js";
import { libraryView } from "./library.js";
import { failIn } from "./parts.js";
import { reviewView } from "./review.js";
import { currentRoute, go, link } from "./route.js";
import { scanView } from "./scan.js";
import { main, shell, showNavigation } from "./shell.js";
import { signIn } from "./sign-in.js";
import { loadStatus } from "./status.js";
import { applyTheme } from "./theme.js";
import { toasts } from "./toast.js";
import { takeTokenFromLink, token } from "./token.js";
import { trendsView } from "./trends.js";
import { acceptPhotosAnywhere, uploadView } from "./upload.js";
import { writeView } from "./write.js";

const VIEWS = /** @type {const} */ ([
  { name: "library", title: "Library", icon: "grid", show: libraryView },
  { name: "review", title: "Review", icon: "tag", show: reviewView },
  { name: "write", title: "Write", icon: "pen", show: writeView },
  { name: "trends", title: "Trends", icon: "trend", show: trendsView },
  { name: "scan", title: "Scan", icon: "folder", show: scanView },
  { name: "try", title: "Try a photo", icon: "upload", show: uploadView },
]);

/** @type {(typeof VIEWS)[number][]} Those that the token opens. */
let views = [];
const nextSignal = latestOnly();

function showView() {
  const { view: name, params } = currentRoute();
  const view = views.find((view) => view.name === name) ?? views[0];
  if (!view) return;
  const signal = nextSignal();
  document.title = `${view.title} · Tagwright`;
  showNavigation(views, view.name);
  main.focus();
  view.show(main, params, signal);
  main.scrollTop = 0;
}

/** @param {typeof views} opened */
function offer(opened) {
  nextSignal();
  views = opened;
  showNavigation(views);
  showView();
}

function askForToken() {
  offer([]);
  fill(main, signIn(start));
}

async function start() {
  if (!token()) return askForToken();
  // The status of a large library is slow and a refusal is quick, so the view does not wait to hear which it is.
  offer([...VIEWS]);
  try {
    await loadStatus();
  } catch (error) {
    const status = error instanceof ApiError ? error.status : 0;
    if (status === 401) return askForToken();
    // A site's token, or a server without a library.
    if (status === 403 || status === 404) return offer(VIEWS.filter(({ name }) => name === "try"));
    offer([]);
    failIn(main, start)(error);
  }
}

bindKeys({
  title: "Everywhere",
  layer: "always",
  bindings: [
    { keys: ["u", "Ctrl+z"], does: "Undo a decision", run: undo },
    {
      keys: VIEWS.map((_, index) => String(index + 1)),
      does: "Go to a view",
      run: (key) => go(link(VIEWS[Number(key) - 1]?.name ?? "")),
    },
    { keys: ["?"], does: "This help", run: showHelp },
  ],
});
addEventListener("hashchange", () => (takeTokenFromLink() ? start() : showView()));
applyTheme();
acceptPhotosAnywhere();
takeTokenFromLink();
document.body.append(shell, toasts);
start();
