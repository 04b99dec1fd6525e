// sqlite-clustering from Node: bound parameters and a stored model. better-sqlite3 has no way to
// cancel a statement.
"use strict";

const Database = require("better-sqlite3");
const clustering = require("sqlite-clustering");

const db = new Database(":memory:");
clustering.load(db);
db.exec(`
  CREATE TABLE customers(region, age, income);
  CREATE TABLE models(model);
  INSERT INTO customers VALUES ('north', 22, 18), ('north', 25, 21), ('north', 58, 70),
    ('north', 61, 64), ('south', 40, 99)`);

// Arguments after the options are bound to the source's own parameters.
const source = "SELECT rowid, age, income FROM customers WHERE region = ?";
db.prepare("INSERT INTO models SELECT cluster_model(?, 'kmeans', ?, NULL, ?)").run(source, 2, "north");

const cluster = db.prepare("SELECT cluster_predict(model, ?, ?) FROM models").pluck().get(55, 60);
console.log(`The new customer is in cluster ${cluster}.`);
