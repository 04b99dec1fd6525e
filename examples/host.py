"""sqlite-clustering from Python: bound parameters, a stored model and cancellation."""

import json
import sqlite3
import threading

import sqlite_clustering

conn = sqlite3.connect(":memory:")
sqlite_clustering.load(conn)
conn.executescript("""
    CREATE TABLE customers(region, age, income);
    CREATE TABLE models(model);
    INSERT INTO customers VALUES ('north', 22, 18), ('north', 25, 21), ('north', 58, 70),
        ('north', 61, 64), ('south', 40, 99)""")

# Arguments after the options are bound to the source's own parameters.
source = "SELECT rowid, age, income FROM customers WHERE region = ?"
conn.execute(
    "INSERT INTO models SELECT cluster_model(?, 'kmeans', ?, NULL, ?)", (source, 2, "north")
)

(cluster,) = conn.execute("SELECT cluster_predict(model, ?, ?) FROM models", (55, 60)).fetchone()
print(f"The new customer is in cluster {cluster}.")

threading.Timer(0.5, conn.interrupt).start()
try:
    options = json.dumps({"restarts": 2_000_000_000})
    conn.execute("SELECT * FROM kmeans(?, 2, ?, ?)", (source, options, "north"))
except sqlite3.OperationalError as error:
    print(f"The long fit was {error}.")
