import { expect } from 'vitest';
import { put } from '../../test/helpers/crew.ts';
import { test } from '../../test/helpers/world.ts';
import { loadConfig } from './load.ts';

function load(world, user, project = '', more = {}) {
  put(world.dir, 'config.yaml', user);
  world.write('flightdeck.config.yaml', project);
  return loadConfig({ env: world.env, projectDir: world.repo, ...more });
}

test('each layer is laid over the one before', ({ world }) => {
  world.env.MAX_AGENTS = '7';
  const { config } = load(
    world,
    'limits: { attempts: 2, parallelTasks: 2, restarts: 1 }\nserver: { maxConcurrentAgents: 3 }',
    'limits: { attempts: 3, parallelTasks: 3 }',
    { overrides: { limits: { attempts: 4 } } },
  );
  expect(config).toMatchObject({
    limits: { attempts: 4, parallelTasks: 3, restarts: 1, replans: 10 },
    server: { maxConcurrentAgents: 7 },
  });
});

test("a project's file narrows permissions and never widens them", ({ world }) => {
  const wide = load(world, 'permissions: { deny: [rm] }', 'permissions: { mode: all, allow: [curl], deny: [ssh] }');
  expect(wide.config.permissions).toEqual({ mode: 'workspace', allow: [], deny: ['rm', 'ssh'] });
  expect(wide.warnings).toHaveLength(2);
  expect(load(world, '', 'permissions: { mode: ask }').config.permissions.mode).toBe('ask');
});

test('a file as people type it reads as a clean one, and an unknown key is named', ({ world }) => {
  const clean = load(world, 'checks: [make]\nlimits: { parallelTasks: 2 }').config;
  const typed = load(
    world,
    '\ufeff# Mine\r\n\r\nChecks: make\r\nLIMITS:\r\n  parallel_tasks: 2\r\n  speed: 9\r\nreview:\r\n',
  );
  expect(typed).toEqual({ config: clean, warnings: [expect.stringContaining('limits.speed is unknown')] });
});

test.for([
  ['limits: { attempts: many }', /limits.attempts/],
  ['- a list', /keys and values/],
  ['checks: [', /Could not read/],
  ['limits: {}\nLimits: {}', /given twice/],
  [`# ${'x'.repeat(2 ** 20)}`, /1 MB/],
  [`providers: { ${'p'.repeat(1000)}: { command: a } }`, /^.*\n.{1,400}at most 200 characters\.$/],
])('a bad file is refused with its cause: %#', ([text, cause], { world }) => {
  expect(() => load(world, text)).toThrow(cause);
});
