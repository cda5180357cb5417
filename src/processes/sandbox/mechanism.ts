import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import which from 'which';
import { messageOf } from '../../core/base/errors.ts';
import { oneLine } from '../../core/base/text.ts';
import type { ConfinedSpawn } from '../processes.ts';
import { bubblewrap } from './bubblewrap.ts';
import { type PathRule, resolveRules, rulesFor } from './path-rules.ts';
import { seatbelt } from './seatbelt.ts';

const TRIAL_LIMIT_MS = 30_000;

/** Starts processes under these rules, which are resolved already. */
export type Confine = (rules: PathRule[]) => ConfinedSpawn;

/** The system's sandbox if it has been seen to work, and otherwise why it does not, with the cure. */
export type Mechanism = { confine: Confine; problem?: undefined } | { confine?: undefined; problem: string };

const SYSTEMS = {
  linux: {
    program: 'bwrap',
    backend: bubblewrap,
    ifMissing: 'bubblewrap is not installed. Install it, as with `sudo apt install bubblewrap`.',
    ifBroken:
      'It needs user namespaces: allow them for bwrap (on Ubuntu, with an AppArmor profile), or in a container, in its security options.',
  },
  darwin: {
    program: 'sandbox-exec',
    backend: seatbelt,
    ifMissing: 'sandbox-exec is not on the PATH. Add /usr/bin to it.',
    ifBroken: 'It does not work inside another sandbox, so start Flightdeck from a plain terminal.',
  },
};

/** Writes to an allowed and to a forbidden scratch folder. Returns what went wrong, if anything did. */
async function tryWrites(confine: Confine, scratch: string): Promise<string | undefined> {
  const forbidden = join(scratch, 'forbidden');
  const allowed = join(scratch, 'hidden', 'allowed');
  for (const dir of [forbidden, allowed]) mkdirSync(dir, { recursive: true });
  const rules = [
    ...rulesFor('read', [forbidden]),
    ...rulesFor('none', [join(scratch, 'hidden')]),
    ...rulesFor('write', [allowed]),
  ];
  const script = ['-c', 'echo > "$1/file"; echo > "$2/file"', 'sh', allowed, forbidden];
  const child = confine(resolveRules(rules))('/bin/sh', script, { cwd: scratch, env: {}, timeout: TRIAL_LIMIT_MS });
  const [stderr] = await Promise.all([child.stderr && text(child.stderr), once(child, 'exit')]);
  if (readdirSync(forbidden).length > 0) return 'let a forbidden write through';
  return readdirSync(allowed).length > 0
    ? undefined
    : `did not start (${oneLine(stderr || 'it gave no message', 300)})`;
}

/** Finds the system's sandbox, and proves that it refuses a forbidden write. */
export async function findMechanism(env: NodeJS.ProcessEnv, platform = process.platform): Promise<Mechanism> {
  if (platform !== 'linux' && platform !== 'darwin') {
    return { problem: 'this system has none. On Windows, run Flightdeck in WSL 2.' };
  }
  const { program, backend, ifMissing, ifBroken } = SYSTEMS[platform];
  const path = which.sync(program, { path: env.PATH, nothrow: true });
  if (!path) return { problem: ifMissing };
  const confine: Confine = (rules) => backend(path, rules);
  const scratch = mkdtempSync(join(tmpdir(), 'flightdeck-sandbox-'));
  const failure = await tryWrites(confine, scratch).catch((error) => `did not start (${messageOf(error)})`);
  rmSync(scratch, { recursive: true, force: true });
  return failure ? { problem: `${program} ${failure}. ${ifBroken}` } : { confine };
}
