"use strict";

// scripts/lint installs these two under build/, and puts that on NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

const pages = "lib/page/templates/*.js";

module.exports = [
  { ignores: ["build/"] },
  js.configs.recommended,
  { ignores: [pages], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: [pages], languageOptions: { sourceType: "script", globals: globals.browser } },
];
