import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startModel } from '../providers/model.ts';
import { CLAUDE, scratch } from './claude.ts';
import { terminal } from './terminal.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const agent = (subagent_type, description, prompt) => ({ name: 'Agent', args: { subagent_type, description, prompt } });
const bash = (command) => ({ name: 'Bash', args: { command, description: 'Run it' } });

/**
 * Claude Code guards against keys that were meant for something else. A permission prompt that opens within 150 ms of
 * the previous one closing, or of the user typing, silently drops answers for its first 150 ms, and looks no different.
 */
const KEY_GUARD_MS = 150;

/** A command that opens a prompt. A real model never replies within the guard's time, so ours doesn't either. */
const bashWithPrompt = (command) => () => sleep(KEY_GUARD_MS).then(() => bash(command));

/** A session in which the model consults, starts two agents, edits, and meets each kind of permission check. */
async function session(columns, rows, load) {
  let release;
  const held = new Promise((done) => {
    release = done;
  });
  const scripts = {
    'Add a wish list': [
      () => ({ name: 'Read', args: { file_path: `${home.cwd}/cart.js` } }),
      agent('architect', 'Check the design', 'ADVISE'),
      agent('general-purpose', 'Build the list API', 'BUILD'),
      agent('general-purpose', 'Find the cart tests', 'FIND'),
      () => ({ name: 'Edit', args: { file_path: `${home.cwd}/cart.js`, old_string: '0', new_string: '1' } }),
      bash('ls nowhere'),
      bash('rm cart.js'),
      bashWithPrompt(`TOKEN=${TOKEN} node -v`),
      bashWithPrompt('touch refused'),
    ],
    ADVISE: ['Keep the list on the server.\nThe rest is detail.'],
    BUILD: [() => ({ name: 'Read', args: { file_path: `${home.cwd}/cart.js` } }), () => held.then(() => 'Built it.')],
    FIND: [bash('ls'), 'There are none.'],
  };
  const model = await startModel(
    ({ text }) =>
      Object.entries(scripts)
        .find(([cue]) => text.includes(cue))?.[1]
        .shift() ?? 'Done.',
  );
  onTestFinished(model.close);
  const home = scratch(model.url);
  const agents = JSON.stringify({ architect: { description: 'Advises', prompt: 'You advise.' } });
  const flags = ['--permission-mode', 'default', '--agents', agents, ...(await load(home))];
  const term = terminal([CLAUDE, ...flags], { columns, rows, ...home });
  async function enter(text) {
    term.type(text);
    await term.shows(new RegExp(`^❯\\s${text}`, 'm'));
    term.press('Enter');
  }
  await term.shows('❯');
  return { home, term, enter, release };
}

/** The docked pane's edge is dim while it lacks the focus. */
const paneHasFocus = (term) => !term.screen('-e').split('│')[0].includes('\x1b[2m');

/**
 * Claude Code draws the focus first and listens for the pane's keys afterwards, so a key sent in between is lost. It is
 * listening by the next frame, which comes soon while an agent's clock is running.
 */
async function focusPane(term) {
  term.press('C-x', 'Tab');
  await expect.poll(() => paneHasFocus(term)).toBe(true);
  const focused = term.screen();
  await expect.poll(() => term.screen()).not.toBe(focused);
}

async function play({ term, enter }) {
  await enter('Add a wish list');
  await term.shows('Do you want to proceed?', 'node -v');
  term.press('Enter');
  await term.shows('Do you want to proceed?', 'touch refused');
  term.press('Escape');
  await term.lacks('Do you want to proceed?');
}

test('at 160 columns the pane docks, follows a session, and is emptied by /clear', async () => {
  const live = await session(160, 50, ({ mod }) => ['--plugin-dir', mod]);
  const { term, enter, release, home } = live;
  await term.shows(/Flightdeck +○ idle/);
  await play(live);
  await term.shows('1 running', 'Keep the list on the server.', 'before a plan (inferred)', '1 asked', '✗ 2 denied');
  term.save('mod-160');
  await term.shows(
    /default mode/,
    /context █░+ \d+% 1K\//,
    /3 agents · 1 edit · 3 errors · \$0\.\d+/,
    /flightdeck: context/,
  );

  await focusPane(term);
  term.press('s');
  await term.shows(/◆ Bash TOKEN=\[masked\] node -v/, '✗ Bash rm cart.js', '✗ Bash touch refused');
  term.press('1');
  await term.shows('› Read cart.js', 'only Build the list API');
  term.save('mod-160-opened');
  term.press('Escape');
  await expect.poll(() => paneHasFocus(term)).toBe(false);

  release();
  await term.shows(/Flightdeck +○ idle/, '1: ✓');
  await enter('/compact');
  await term.shows('1 compaction');
  await enter('/clear');
  await term.lacks('● Gate');
  await term.lacks('denied');
  await enter('/flightdeck close');
  await term.lacks('○ idle');
  expect(await home.typecheck()).toBe('');
});

test('at 80 columns, installed from the marketplace, it is mini until asked for more', async () => {
  const live = await session(80, 50, async ({ claude, market }) => {
    await claude('plugin', 'marketplace', 'add', market);
    await claude('plugin', 'install', 'flightdeck@flightdeck-crew');
    return [];
  });
  const { term, enter } = live;
  await enter('/flightdeck');
  await term.shows(/Flightdeck +○ idle/);
  await play(live);
  await term.shows(/● Architect +1 consult/, /● Gate +f: file \d+ +s: shell 5/, /● Agents +1 running/, /● Receipt/);
  term.save('mod-80');
  await enter('/flightdeck layout compact');
  await term.shows('● Main ───', 'Build the list API', 'Keep the list on the server.');
  term.save('mod-80-compact');
});
