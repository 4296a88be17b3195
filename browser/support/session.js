// What every test starts from: a server on a fresh copy of a scanned library, and a signed-in page.

import assert from "node:assert/strict";
import { cp, mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, launch } from "./chromium.js";
import { crops, dated } from "./photos.js";
import { scan, serve } from "./tagwright.js";

const PATIENCE_MS = 60_000;

export const HOSTILE_NAME = `<img src=x onerror=alert(1)> "&amp;.jpg`;

/** The cats are all of June 2024, and the newest. The others are spread over the year before. */
export const CATS = 30;
export const PHOTOS = CATS + 3 * 12;

async function fillLibrary(browser, folder) {
  await mkdir(folder, { recursive: true });
  for (const name of ["cat", "coffee", "rocket", "astronaut"]) {
    for (const [index, jpeg] of (await crops(browser, name, name === "cat" ? CATS : 12)).entries()) {
      const time = name === "cat" ? Date.UTC(2024, 5, 30 - index, 12) : Date.UTC(2024, 4 - index, 15, name.length);
      const file = name === "rocket" && index === 0 ? HOSTILE_NAME : `${name}-${index}.jpg`;
      await writeFile(join(folder, file), dated(jpeg, new Date(time)));
    }
  }
}

let browser, root;

/** Scans once. The catalogue holds absolute paths, so each test gets its copy in the same place. */
export async function setUp() {
  browser = await launch();
  root = await realpath(await mkdtemp(join(tmpdir(), "tagwright-")));
  await fillLibrary(browser, join(root, "home", "photos"));
  await scan(join(root, "home"), join(root, "home", "photos"));
  await cp(join(root, "home"), join(root, "scanned"), { recursive: true, preserveTimestamps: true });
}

export async function tearDown() {
  await browser?.close();
  if (root) await rm(root, { recursive: true });
}

/** A test that also fails on a script error, a breach of the content policy, an alert or a request to elsewhere. */
export function pageTest(name, body, { device = DESKTOP, empty = false } = {}) {
  test(name, async (t) => {
    const home = join(root, "home");
    await rm(home, { recursive: true });
    if (empty) await mkdir(home);
    else await cp(join(root, "scanned"), home, { recursive: true, preserveTimestamps: true });

    const context = await browser.newContext(device);
    t.after(() => context.close());
    const server = await serve(home);
    t.after(server.stop);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`) && dialog.dismiss());
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => new URL(request.url()).origin === server.origin || faults.push(request.url()));

    await page.goto(server.link);
    await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Library" }).waitFor();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
    const visit = (route) => page.goto(`${server.origin}/#/${route}`);
    await body({ page, server, press, see, visit, home, folder: join(home, "photos") });
    assert.deepEqual(faults, []);
  });
}

/** Repeats an assertion until it holds. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The file names on the grid's first tiles, once their pictures have been drawn. */
export async function firstTiles(page, amount) {
  const names = [];
  for (let position = 1; position <= amount; position++) {
    const tile = page.locator(`.grid:not([aria-busy=true]) .tile[aria-posinset="${position}"]:has(canvas)`);
    names.push(await tile.getAttribute("title"));
  }
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return names;
}
