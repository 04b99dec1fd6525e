// Loads sqlite-clustering into a connection. All of its functions are SQL functions.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

/**
 * The library's path.
 * @returns {string}
 */
function getLoadablePath() {
  const platform = `${process.platform}-${process.arch}`;
  const folder = path.join(__dirname, "lib", platform);
  if (!fs.existsSync(folder)) {
    throw new Error(`this package has no library for ${platform}; run "make npm" on that platform`);
  }
  return path.join(folder, fs.readdirSync(folder)[0]);
}

/**
 * Registers the functions on a database of better-sqlite3, node:sqlite or the like.
 * @param {{ loadExtension(path: string): unknown }} db
 * @returns {void}
 */
function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
