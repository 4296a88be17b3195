import assert from "node:assert/strict";
import { link, readFile, readdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { PHOTOS, eventually, firstTiles, pageTest } from "../support/session.js";
import { scan, serve } from "../support/tagwright.js";

const PAGE = new URL("../../crates/server/page/", import.meta.url);
const STATUS = "/v1/library";

/** Holds back the page's requests for a path, until the function that it gives is called. */
async function hold(page, path) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(
    ({ pathname }) => pathname === path,
    (route) => released.then(() => route.continue()),
  );
  return release;
}

export function opening() {
  pageTest("what serve --open hands to the browser signs it in", async ({ page, server, home }) => {
    await server.stop();
    await writeFile(join(home, "xdg-open"), `#!/bin/sh\necho "$1" > "$HOME/opened"\n`, { mode: 0o755 });
    const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
    const variables = { PATH: home, HOME: home, XDG_CACHE_HOME: cache };
    const opened = await serve(home, { options: ["--open"], variables });
    try {
      const file = await eventually(async () => /(.+)\n/.exec(await readFile(join(home, "opened"), "utf8"))[1]);
      // A browser of its own knows no token.
      const tab = await page.context().browser().newPage();
      await tab.goto(pathToFileURL(file).href);
      await tab.getByText(`${PHOTOS} photos`).waitFor();
      assert.equal(tab.url(), `${opened.origin}/`);
      await tab.close();
    } finally {
      await opened.stop();
    }
  });

  pageTest("every module is asked for before the first has come, and only once", async ({ page, see }) => {
    const asked = [];
    page.on("request", (request) => request.url().endsWith(".js") && asked.push(basename(request.url())));
    const release = await hold(page, "/page/main.js");
    await page.reload({ waitUntil: "commit" });
    const modules = (await readdir(PAGE)).filter((name) => name.endsWith(".js")).sort();
    await eventually(() => assert.deepEqual(asked.toSorted(), modules));
    release();
    await see(`${PHOTOS} photos`);
    assert.deepEqual(asked.toSorted(), modules);
  });

  pageTest("photos do not wait for the status, which then fills in the rest", async ({ page, folder }) => {
    const release = await hold(page, STATUS);
    await page.reload();
    assert.deepEqual(await firstTiles(page, 2), ["cat-0.jpg", "cat-1.jpg"]);
    release();
    assert.equal(await page.locator("#known-folder option").getAttribute("value"), folder);
    assert.equal(await page.getByRole("button", { name: "Show new photos" }).count(), 0);
  });

  pageTest("photos that come between the list and the status are offered", async ({ page, home, folder, see }) => {
    const release = await hold(page, STATUS);
    await page.reload();
    await see(`${PHOTOS} photos`);
    await link(join(folder, "cat-0.jpg"), join(folder, "more.jpg"));
    await scan(home, folder);
    release();
    await page.getByRole("button", { name: "Show new photos" }).click();
    await see(`${PHOTOS + 1} photos`);
  });

  pageTest("a filter without hits does not call the library empty before the status", async ({ page, see, visit }) => {
    await visit("library?date=1900");
    const release = await hold(page, STATUS);
    const listed = page.waitForResponse(/date=1900/);
    await page.reload();
    await (await listed).finished();
    release();
    await see("No photos match");
  });
}
