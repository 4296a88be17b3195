// The library's search field and filters. They change the address, and the view follows.

import { fill, form, h } from "./dom.js";
import { icon } from "./icons.js";
import { button, chip } from "./parts.js";
import { go, link } from "./route.js";
import { currentStatus, firstStatus } from "./status.js";

const FILTERS = [
  { name: "tag", label: "Tag", example: "Birds|Kiwi" },
  { name: "date", label: "Date", example: "2024 or 2024-06" },
  { name: "place", label: "Place", example: "Town or country" },
  { name: "camera", label: "Camera", example: "Make or model" },
  { name: "folder", label: "Folder", example: "Part of its path" },
];

/** The settings of the address that the server understands. @param {URLSearchParams} params */
export function queryOf(params) {
  const names = ["q", "like", "untagged", ...FILTERS.map(({ name }) => name)];
  return Object.fromEntries([...params].filter(([name, value]) => value && names.includes(name)));
}

/** @param {Record<string, string>} query */
export function searchBar(query) {
  const prompt = { placeholder: "Search in plain words", "aria-label": "Search photos", autocomplete: "off" };
  const input = h("input", { type: "search", name: "q", value: query.q, ...prompt });
  const fields = FILTERS.map(({ name, label, example }) =>
    h("label", {}, label, h("input", { name, value: query[name], placeholder: example, list: `known-${name}` })),
  );
  const untagged = h("input", { type: "checkbox", name: "untagged", value: "true", checked: "untagged" in query });
  const folders = h("datalist", { id: "known-folder" });
  firstStatus.then(() => fill(folders, ...(currentStatus()?.folders ?? []).map((value) => h("option", { value }))));
  const panel = h(
    "div",
    { class: "filters", hidden: true },
    ...fields,
    folders,
    h("label", { class: "tick" }, untagged, "Untagged only"),
    h("button", { class: "button primary" }, "Apply"),
  );
  const toggle = button("Filters", toggleFilters, { icon: "filter", key: "F" });
  toggle.ariaExpanded = "false";

  function toggleFilters() {
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
    if (!panel.hidden) panel.querySelector("input")?.focus();
  }

  function submit() {
    const params = new URLSearchParams([...new FormData(element)].map(([name, value]) => [name, String(value).trim()]));
    if (query.like && !params.get("q")) params.set("like", query.like);
    go(link("library", queryOf(params)));
  }

  const active = [
    { name: "like", text: "Like one photo" },
    ...FILTERS.map(({ name, label }) => ({ name, text: `${label}: ${query[name]}` })),
    { name: "untagged", text: "Untagged" },
  ].filter(({ name }) => name in query);
  const chips = active.map(({ name, text }) => {
    const others = Object.fromEntries(Object.entries(query).filter(([other]) => other !== name));
    return chip(h("span", {}, text), "accent", { label: `Remove ${text}`, run: () => go(link("library", others)) });
  });

  const summary = h("p", { class: "summary", role: "status" });
  const element = form(
    { class: "search-bar", role: "search" },
    submit,
    h("div", { class: "row" }, h("div", { class: "field" }, icon("search"), input, h("kbd", {}, "/")), toggle),
    panel,
    h("ul", { class: "chips", "aria-label": "Active filters" }, ...chips),
  );
  return { element, input, summary, toggleFilters };
}
