import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';

// A world's repository and state folder as one file, which another world can go on with.

/** The file in an archive that names the folder in which it was made. */
const ORIGIN = 'origin.txt';

/** These name processes and ports of the machine that made the archive. */
const LEFT_OUT = ['state/processes', 'state/owner.json', 'state/owner.lock*', 'state/token', '*.sample'];

/** The files in which git and Flightdeck keep absolute paths. */
const HOLDS_PATHS = /^(\.git|gitdir|config|.*\.json)$/;

const COLUMNS_WITH_PATHS = { events: 'body', documents: 'body', runs: 'project', projects: 'dir' };

export function pack(world, archive) {
  writeFileSync(join(world.dir, ORIGIN), world.dir);
  mkdirSync(dirname(archive), { recursive: true });
  const options = ['--format=pax', '--owner=0', '--group=0', ...LEFT_OUT.map((name) => `--exclude=${name}`)];
  execFileSync('tar', ['-czf', archive, ...options, '-C', world.dir, ORIGIN, 'repo', 'state']);
}

export function unpack(world, archive) {
  execFileSync('tar', ['-xzf', archive, '--no-same-owner', '-C', world.dir]);
  const origin = readFileSync(join(world.dir, ORIGIN), 'utf8');
  for (const name of readdirSync(world.dir, { recursive: true })) {
    const file = join(world.dir, name);
    if (HOLDS_PATHS.test(basename(file)) && lstatSync(file).isFile())
      writeFileSync(file, readFileSync(file, 'utf8').replaceAll(origin, world.dir));
  }
  const db = new Sqlite(join(world.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db'));
  for (const [table, column] of Object.entries(COLUMNS_WITH_PATHS))
    db.prepare(`update ${table} set ${column} = replace(${column}, ?, ?)`).run(origin, world.dir);
  db.close();
}
