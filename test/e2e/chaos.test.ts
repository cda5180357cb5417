import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import which from 'which';
import { until } from '../helpers/crew.ts';
import { dice } from '../helpers/dice.ts';
import { alive, test } from '../helpers/world.ts';

const [FIRST, LAST] = (process.env.CHAOS_SEEDS ?? '1-4').split('-').map(Number);
const SEEDS = Array.from({ length: (LAST ?? FIRST) - FIRST + 1 }, (_, i) => FIRST + i);
const BLOWS = 4;

/** Words that mark a step of making a worktree, saving work, or merging. */
const STEPS = [
  'merge-tree',
  'commit-tree',
  'Land checked work',
  'Land checked work',
  'update-ref',
  'write-tree',
  'read-tree',
  'update-index',
];

/** Three layers of four. Each task needs two of the layer before. */
const TASKS = Array.from({ length: 12 }, (_, i) => ({
  taskId: `t${i}`,
  role: 'developer',
  dependsOn: i < 4 ? [] : [`t${i - 4}`, `t${i - (i % 4) - 4 + ((i + 1) % 4)}`],
}));

/** Task t5 is red at first, and t1 and t2 collide in one file. */
async function play(turn) {
  if (turn.role === 'lead') return void (await turn.tool('declare_tasks', { tasks: TASKS }));
  const { dependsOn } = TASKS.find(({ taskId }) => taskId === turn.taskId) ?? {};
  if (!dependsOn) return;
  const sound = dependsOn.every((id) => turn.has(`${id}.txt`)) && (turn.taskId !== 't5' || turn.attempt > 1);
  turn.write(`${turn.taskId}.txt`, sound ? 'ok\n' : 'broken\n');
  if (/^t[12]$/.test(turn.taskId)) turn.write('both.txt', turn.attempt > 1 ? 't1 t2\n' : `${turn.taskId}\n`);
  await turn.tool('complete_task', { summary: 'Done.' });
}

/** Puts a git on the PATH that, once armed, kills the owner just before or just after one step. */
function mine(world) {
  const fuse = join(world.dir, 'fuse');
  const git = which.sync('git');
  rmSync(join(world.env.PATH, 'git'));
  world.script(
    '../bin/git',
    `if [ -f ${fuse} ] && read pid when step < ${fuse} && [ $pid = $PPID ]; then
  case " $* " in *" $step "*) rm -f ${fuse}; [ $when = after ] && ${git} "$@"; kill -9 $pid; exit 1;; esac
fi
exec ${git} "$@"`,
  );
  return (pid, when, step) => world.write(fuse, `${pid} ${when} ${step}\n`);
}

function journalLength(world) {
  const file = join(world.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db');
  if (!existsSync(join(world.env.FLIGHTDECK_STATE_DIR, 'owner.json'))) return 0;
  const db = new Sqlite(file, { readonly: true });
  const length = db.prepare('select count(*) from events').pluck().get();
  db.close();
  return length;
}

test.for(SEEDS)(
  'seed %i: through kills, each task lands once, green, and no process is left',
  async (seed, { world, crew, annotate }) => {
    const { below, pick } = dice(seed);
    world.init();
    world.configure({ checks: ['! grep -rqs broken --include=*.txt .'], limits: { restarts: BLOWS, retryDelayMs: 0 } });
    crew.play = play;
    const arm = mine(world);
    const moments = Array.from({ length: BLOWS }, () => 1 + below(150)).sort((a, b) => a - b);

    let owner = world.launch();
    const isOver = () => owner.exitCode !== null || owner.signalCode !== null;
    for (const moment of moments) {
      const [blow, when, step, nth] = [
        pick(['owner', 'agent', 'git', 'git']),
        pick(['before', 'after']),
        pick(STEPS),
        below(5),
      ];
      await until(() => isOver() || journalLength(world) >= moment);
      if (isOver()) break;
      if (blow === 'agent') {
        const living = await until(() => (isOver() ? [] : crew.pids.some(alive) && crew.pids.filter(alive)));
        if (living.length > 0) process.kill(living[nth % living.length], 'SIGKILL');
        await annotate('killed an agent');
        continue;
      }
      if (blow === 'owner') owner.kill('SIGKILL');
      else arm(owner.pid, when, step);
      await until(isOver);
      if (owner.signalCode === null) break;
      await annotate(blow === 'owner' ? 'killed the owner' : `killed the owner ${when} ${step}`);
      owner = world.start('resume', '--json');
    }

    const { code, report, stderr } = await owner.ended;
    expect(code, stderr).toBe(0);
    const landed = world.git('log', '--format=%(trailers:key=Flightdeck-Task,valueonly)', report.branch).split(/\s+/);
    expect(landed.filter(Boolean).sort()).toEqual(TASKS.map(({ taskId }) => taskId).sort());
    for (const { taskId } of TASKS) expect(world.show(report.branch, `${taskId}.txt`)).toBe('ok');
    expect([report.checks.status, world.git('rev-parse', report.branch)]).toEqual(['green', report.head]);
    expect(world.events('task.landed')).toHaveLength(12);
    expect(crew.pids.filter(alive)).toEqual([]);
    expect(readdirSync(join(world.env.FLIGHTDECK_STATE_DIR, 'processes'))).toEqual([]);
  },
);
