/** The library's path. */
export function getLoadablePath(): string;
/** Registers the functions on a database of better-sqlite3, node:sqlite or the like. */
export function load(db: { loadExtension(path: string): unknown }): void;
