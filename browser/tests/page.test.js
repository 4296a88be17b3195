// One browser and one scan serve all the tests.

import { after, before, describe } from "node:test";
import { setUp, tearDown } from "../support/session.js";
import { access } from "./access.js";
import { browsing } from "./browsing.js";
import { files } from "./files.js";
import { opening } from "./opening.js";
import { reviewing } from "./reviewing.js";
import { uploading } from "./uploading.js";

describe("the review page", () => {
  before(setUp);
  after(tearDown);
  for (const group of [opening, access, uploading, browsing, reviewing, files]) describe(group.name, group);
});
