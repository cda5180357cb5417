import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { processTable } from '../../src/processes/table.ts';
import { until } from '../helpers/crew.ts';
import { dice } from '../helpers/dice.ts';
import { alive } from '../helpers/world.ts';
import { GitTrap } from './git-trap.ts';
import { hasEnded, type Kill, ownerNow } from './kills.ts';

/** Progress is measured in events that tell of work. Kills themselves add others, such as an agent's restart. */
const READ_JOURNAL = `select min(run_id) as runId, count(*) as events, count(*) filter (where
  substr(type, 1, instr(type, '.') - 1) in ('task', 'batch', 'review', 'candidates', 'node', 'pr') and type != 'pr.requested'
) as progress from events`;

/** How much progress a kill may wait for its chance. Then the owner is killed in its place. */
const LONGEST_WAIT = 12;

export interface Scenario {
  name: string;
  /** The progress that the run has made when the kills begin, and when it has ended. They are spread in between. */
  progress: [number, number];
  kills: Kill[];
  /** Kills for moments that chance would seldom hit. A seed takes each in place of a random one, half of the time. */
  aimed?: { at: number; kill: Kill }[];
  gitSteps: string[];
  /** Sets the run up, drives it to its end, and checks what is special to it. */
  run(chaos: Chaos): Promise<void>;
}

/** The kills of a seed, in order, each with dice of its own for its details. */
function planKills({ progress: [first, last], kills, aimed = [] }: Scenario, seed, count) {
  const { below, pick, chance } = dice(seed);
  const random = Array.from({ length: count }, () => ({ at: first + below(last - first), kill: pick(kills) }));
  return [...aimed.filter(() => chance(50)), ...random]
    .slice(0, count)
    .map((planned) => ({ ...planned, dice: dice(below(2 ** 30)) }))
    .sort((a, b) => a.at - b.at);
}

function orUndefined(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Drives one scenario through the kills that a seed picks. */
export class Chaos {
  /** The command that drives the run now. */
  owner;
  /** The settings under which no number of kills makes the run wait. */
  limits;
  /** The stand-in, if the scenario has one. */
  forge;
  /** Is asked before and after an agent's work in each turn, and returns true if it has killed the agent. */
  interruptTurn;
  /** All that the owners have printed, and what was killed in between. */
  log = [];
  #planned;
  #onKill;
  #hasJournal = false;
  #atStart;
  #lastRead;
  #notes = [];
  #submitted = new Set();
  #repeatedTurns = [];

  constructor(world, scenario: Scenario, { seed, kills, onKill }) {
    Object.assign(this, { world, scenario, gitTrap: new GitTrap(world) });
    this.#onKill = onKill;
    this.#planned = planKills(scenario, seed, kills);
    this.limits = { restarts: kills, retryDelayMs: 0 };
  }

  /** Plays the agents. In each of its turns a developer first writes a file of its own, which must not get lost. */
  play(script) {
    const killed = new Promise(() => {});
    this.world.crew.play = async (turn) => {
      if (turn.role === 'developer') this.#beginWork(turn);
      if (this.interruptTurn?.('before', turn)) return killed;
      await script(turn);
      if (this.interruptTurn?.('after', turn)) return killed;
    };
  }

  /**
   * Runs the command that `argsFor(runId)` gives, and again after each kill of it. Returns the last one when it has
   * ended, when `isDone()`, or when no kill is left.
   */
  async drive(argsFor, isDone = () => false) {
    this.#hasJournal ||= existsSync(this.#inState('flightdeck.db'));
    this.#startOwner(argsFor);
    const isOver = () => hasEnded(this.owner) || isDone();
    while (this.#planned.length > 0) {
      const [{ at, kill, dice }] = this.#planned;
      await until(() => isOver() || this.#hasReached(at));
      if (isOver()) break;
      const [, end] = this.scenario.progress;
      const limit = Math.min(this.#journal().progress + LONGEST_WAIT, end - this.#planned.length / 2);
      const isTooLate = () => isOver() || this.#journal().progress > limit;
      const victim = (await kill(this, dice, isTooLate)) ?? (isOver() ? undefined : await ownerNow(this));
      if (!victim) break;
      this.#planned.shift();
      this.log.push(`Killed at ${this.#journal().progress}: ${Object.values(victim).join(', ')}\n`);
      await this.#onKill(victim);
      if (victim.kind.startsWith('owner')) this.#startOwner(argsFor);
    }
    return this.owner;
  }

  /** Drives a command to a good end, and gives its report. After a kill it is `resume`, or else `again`. */
  async finish(args, again = (runId) => ['resume', runId]) {
    let starts = 0;
    const owner = await this.drive((runId) => [...(starts++ === 0 ? args : again(runId)), '--json']);
    const { code, report, stderr } = await owner.ended;
    expect(code, stderr).toBe(0);
    return report;
  }

  /** These tasks have landed once each, on a branch that is green, and with all that their authors wrote. */
  expectLanded({ branch, head, checks, tasks }, taskIds, otherBranches = []) {
    const { world } = this;
    const trailers = world.git('log', '--first-parent', '--format=%(trailers:key=Flightdeck-Task,valueonly)', branch);
    expect(trailers.split(/\s+/).filter(Boolean).sort()).toEqual(taskIds.toSorted());
    expect(world.events('task.landed')).toHaveLength(tasks.length);
    expect([checks.status, checks.commit, world.git('rev-parse', branch)]).toEqual(['green', head, head]);
    const kept = [branch, ...otherBranches].flatMap(world.files);
    expect(
      this.#notes.filter((file) => !kept.includes(file)),
      'lost files',
    ).toEqual([]);
    expect(world.git('status', '--porcelain')).toBe('');
  }

  /** What holds at the end of every scenario. */
  async expectCleanEnd() {
    const { world, gitTrap, scenario } = this;
    expect(this.#repeatedTurns, 'turns for work that was handed in').toEqual([]);
    expect(world.events('run.created')).toHaveLength(1);
    expect(world.crew.pids.filter(alive)).toEqual([]);
    expect(readdirSync(this.#inState('processes'))).toEqual([]);
    // A killed owner's last git command runs to its end.
    const isInWorld = ({ pid }) => orUndefined(() => readlinkSync(`/proc/${pid}/cwd`))?.startsWith(world.dir);
    await expect.poll(() => processTable().filter(isInWorld)).toEqual([]);
    expect(gitTrap.neverTaken(scenario.gitSteps), 'git steps that are no longer taken').toEqual([]);
  }

  #beginWork(turn) {
    const attempt = `${turn.agentId} on ${turn.taskId}, attempt ${turn.attempt}`;
    if (this.#submitted.has(attempt)) this.#repeatedTurns.push(attempt);
    const note = `notes/${turn.taskId}-${this.#notes.length}.txt`;
    turn.write(note, `${note}\n`);
    this.#notes.push(note);
    const { complete } = turn;
    turn.complete = (fields) => complete(fields).then(() => this.#submitted.add(attempt));
  }

  #startOwner(argsFor) {
    const { runId, events } = this.#journal();
    this.#atStart = { events, address: this.#address() };
    this.owner = this.world.start(...argsFor(runId));
    this.gitTrap.watch(this.owner.pid);
    this.log.push(this.owner.output);
  }

  /** Killing an owner that has not yet touched the state folder would show nothing. */
  #hasReached(at) {
    const { events, progress } = this.#journal();
    const { address, events: before } = this.#atStart;
    const hasTakenOver = events > before || (address !== undefined && this.#address() !== address);
    return hasTakenOver && progress >= at;
  }

  #inState = (name) => join(this.world.env.FLIGHTDECK_STATE_DIR, name);
  #address = () => orUndefined(() => readFileSync(this.#inState('owner.json'), 'utf8'));

  /** It is polled, so the database is opened only if it has been written to. */
  #journal() {
    this.#hasJournal ||= this.#address() !== undefined;
    if (!this.#hasJournal) return { events: 0, progress: 0 };
    const written = statSync(this.#inState('flightdeck.db-wal'), { throwIfNoEntry: false })?.mtimeMs;
    if (written !== undefined && written === this.#lastRead?.written) return this.#lastRead.row;
    // A connection that stayed open would spare the next owner the recovery of the write-ahead log.
    const db = new Sqlite(this.#inState('flightdeck.db'), { readonly: true });
    const row = db.prepare(READ_JOURNAL).get();
    db.close();
    this.#lastRead = { written, row };
    return row;
  }
}
