// Runs the binary named by TAGWRIGHT on a catalogue of its own.

import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

function binary() {
  if (!process.env.TAGWRIGHT) throw new Error("Set TAGWRIGHT to the path of a built tagwright");
  return process.env.TAGWRIGHT;
}

const catalogue = (home) => ["--catalog", join(home, "catalogue.db")];

export const scan = (home, folder) => promisify(execFile)(binary(), ["scan", folder, ...catalogue(home)]);

export async function serve(home, { options = [], variables = {} } = {}) {
  const [token, siteToken] = [randomUUID(), randomUUID()];
  const env = { ...process.env, ...variables, TAGWRIGHT_TOKEN: token, TAGWRIGHT_SITE_TOKEN: siteToken };
  const child = spawn(binary(), ["serve", "--listen", "127.0.0.1:0", ...options, ...catalogue(home)], { env });
  const ended = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-2000)));

  let origin;
  for await (const line of createInterface(child.stdout)) {
    if ((origin = /http:\/\/[\d.:]+/.exec(line)?.[0])) break;
  }
  child.stdout.resume();
  if (!origin) throw await ended.then(() => new Error(`tagwright serve printed no link: ${log}`));

  return {
    origin,
    token,
    siteToken,
    link: `${origin}/#token=${token}`,
    /** Asks the server directly, to check what the page has done. */
    async get(path) {
      const response = await fetch(origin + path, { headers: { Authorization: `Bearer ${token}` } });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.json();
    },
    async stop() {
      child.kill();
      await ended;
    },
  };
}
