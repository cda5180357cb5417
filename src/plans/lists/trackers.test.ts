import { describe, expect, test } from 'vitest';
import { markDone, readPrd } from '../prd.ts';
import { parseSource } from '../source.ts';

const gist = ({ stories }) =>
  stories
    .map(({ id, done, leftOut, dependsOn }) => `${id}${done ? '!' : ''}${leftOut ? '-' : ''}<${dependsOn}`)
    .join(' ');

describe('Task Master', () => {
  const task = (id, more = {}) => ({ id, title: `Task ${id}`, testStrategy: 'Try it.', status: 'pending', ...more });
  const file = (tags) =>
    JSON.stringify(Object.fromEntries(Object.entries(tags).map(([tag, tasks]) => [tag, { tasks }])), null, 2);
  const subtasks = [
    { id: 1, title: 'Old', details: 'Long ago.', status: 'done' },
    {
      id: 2,
      title: 'New',
      details: 'Use a map.',
      testStrategy: 'Count them.',
      dependencies: [1],
      status: 'in-progress',
    },
    { id: 3, title: 'Never', status: 'cancelled' },
  ];
  const TAGGED = file({
    master: [task(1)],
    cart: [task(1, { status: 'done' }), task(2, { dependencies: [1], subtasks })],
    empty: [],
  });

  test('a task has its details, subtasks and test strategy', () => {
    const read = readPrd(TAGGED, { tag: 'cart' });
    expect(read).toMatchObject({ format: 'task-master', tag: 'cart', tags: ['master', 'cart'], warnings: [] });
    expect(gist(read)).toBe('1!< 2<1');
    expect(read.stories[1].acceptance).toEqual(['Try it.']);
    expect(read.stories[1].description).toMatch(
      /2\.1 Old is done.*\n\nSubtask 2\.2 New \(after 2\.1\)\nUse a map.\nTest strategy: Count/,
    );
  });

  test('with no tag chosen, it reads the current one or else master, and says so', () => {
    expect(readPrd(TAGGED).warnings).toEqual([expect.stringMatching(/"master" is read.*under: cart/)]);
    const beside = (path) => (path === '../state.json' ? '{ "currentTag": "cart" }' : undefined);
    expect(readPrd(TAGGED, { beside })).toMatchObject({
      tag: 'cart',
      warnings: [expect.stringContaining('current one')],
    });
  });

  test('a tag that is not there is refused', () => {
    expect(() => readPrd(TAGGED, { tag: 'empty' })).toThrow(/no tasks under the tag "empty".*master, cart/);
    expect(() => readPrd('- [ ] A', { tag: 'cart' })).toThrow(/Only a Task Master file has tags/);
  });

  test('only the statuses of that task and its open subtasks change, under that tag alone', () => {
    const text = `\uFEFF${TAGGED.replaceAll('\n', '\r\n')}`;
    const at = text.lastIndexOf('"pending"');
    const expected = `${text.slice(0, at)}"done"${text.slice(at + 9)}`.replace('"in-progress"', '"done"');
    expect(markDone(text, { id: '2', title: 'Task 2' }, { format: 'task-master', tag: 'cart' })).toBe(expected);
  });

  test('what is cancelled or deferred is not run, nor is what waits for a deferred task', () => {
    const tasks = [
      task(1, { status: 'cancelled' }),
      task(2, { status: 'deferred' }),
      task(3, { dependencies: [1] }),
      task(4, { dependencies: [2] }),
      task(5, { status: 'blocked' }),
      task(6, { status: 'blocked', dependencies: [3] }),
    ];
    expect(gist(readPrd(file({ master: tasks })))).toBe('1-< 2-< 3<1 4-<2 5-< 6<3');
  });

  test('dependencies that are not kept as written are named', () => {
    const read = readPrd(file({ master: [task(1), task(2, { dependencies: ['1.2', 9], status: 'review' })] }));
    expect(gist(read)).toBe('1< 2<1');
    expect(read.warnings.join()).toMatch(/status "review".*subtask 1\.2.*depends on 9/);
  });

  test('a file from before tags is one too, but not any list of tasks', () => {
    expect(readPrd(JSON.stringify({ tasks: [task(1)] }))).toMatchObject({ format: 'task-master', tag: 'master' });
    expect(readPrd(JSON.stringify({ tasks: [task(1)], qualityGates: ['npm test'] })).gates).toEqual(['npm test']);
    expect(readPrd('{"prd":{"tasks":[{"title":"A","subtasks":[]}]}}').format).toBe('json');
  });
});

describe('Beads', () => {
  const issue = (id, links = {}, more = {}) => {
    const dependencies = Object.entries(links).map(([to, type]) => ({ issue_id: id, depends_on_id: to, type }));
    return JSON.stringify({
      id,
      title: `Issue ${id}`,
      status: 'open',
      priority: 2,
      issue_type: 'task',
      dependencies,
      ...more,
    });
  };
  const read = (...rows) => readPrd(`${rows.join('\n')}\n`);

  test('only blocking links are dependencies, and closed issues are done', () => {
    const found = read(
      issue('a', {}, { status: 'closed' }),
      issue('b', { a: 'discovered-from' }, { acceptance_criteria: '- [ ] Fast\n- Small', design: 'A map.' }),
      issue('c', { a: 'blocks', b: 'related', gone: 'blocks' }),
      issue('gone', {}, { status: 'tombstone' }),
      '{"_type":"memory","key":"k","value":"v"}',
    );
    expect(gist(found)).toBe('a!< b< c<a');
    expect(found.stories[1]).toMatchObject({
      acceptance: ['Fast', 'Small'],
      description: expect.stringContaining('A map.'),
    });
    expect(found.warnings).toEqual([expect.stringContaining('Line 3: c is blocked by gone')]);
  });

  test('a link of an unknown type is named', () =>
    expect(read(issue('a'), issue('b', { a: 'needs' })).warnings).toEqual([expect.stringContaining('type "needs"')]));

  test('an epic is not run: its children wait for what blocks it, and what it blocks waits for them', () => {
    const found = read(
      issue('first'),
      issue('epic', { first: 'blocks', one: 'blocks' }, { issue_type: 'epic', description: 'The whole.' }),
      issue('one', { epic: 'parent-child' }),
      issue('two', { epic: 'parent-child' }),
      issue('last', { epic: 'blocks' }),
    );
    expect(gist(found)).toBe('first< epic-<first,one one<first two<first last<epic,one,two');
    expect(found.stories[2].description).toContain('The whole.');
  });

  test('what Beads would not offer as work is not run', () =>
    expect(
      gist(
        read(
          issue('a', {}, { status: 'deferred' }),
          issue('b', { a: 'blocks' }),
          issue('c', {}, { issue_type: 'gate' }),
          issue('d', { e: 'conditional-blocks' }),
          issue('e'),
        ),
      ),
    ).toBe('a-< b-<a c-< d-<e e<'));

  test('only the status changes', () => {
    const text = `\uFEFF${issue('a')}\r\n\r\n${issue('b', {}, { status: 'in_progress', title: 'Größe 🙂' })}\r\n`;
    expect(markDone(text, { id: 'b' })).toBe(text.replace('in_progress', 'closed'));
    expect(markDone('{"id":"a","title":"A"}', { id: 'a' }, { format: 'beads' })).toBe(
      '{"id":"a","title":"A","status":"closed"}',
    );
  });

  test('an issue that has times is closed with the two that Beads needs to import it', () => {
    const text = issue('a', {}, { updated_at: '2026-01-02T10:00:00.5+01:00' });
    const closed = (time) => issue('a', {}, { status: 'closed', updated_at: time, closed_at: time });
    expect(markDone(text, { id: 'a' }, { now: Date.UTC(2026, 5, 1) })).toBe(closed('2026-06-01T00:00:00Z'));
    expect(markDone(text, { id: 'a' }, { now: Date.UTC(2020, 5, 1) })).toBe(closed('2026-01-02T09:00:01Z'));
  });

  test('an issue is closed although it has its status twice, or a time with no later one', () => {
    const twice = '{"id":"a","title":"A","issue_type":"task","status":"open","status":"open"}';
    for (const text of [twice, issue('a', {}, { updated_at: '+275760-09-13T00:00:00Z' })])
      expect(gist(read(markDone(text, { id: 'a' })))).toBe('a!<');
  });

  test('it is known by its lines under any name, even with one issue', async () => {
    for (const text of [issue('a'), `${issue('a')}\n${issue('b')}`])
      expect((await parseSource({ file: '/a.json', fileName: 'a.json', text }, 'plan')).prd.format).toBe('beads');
    expect(readPrd('{"title":"Shop","tasks":[{"title":"A","issue_type":"bug"}]}').format).toBe('json');
  });

  test('a broken line is refused with its number, and a repeated one is named', () => {
    expect(() => read(issue('a'), issue('b'), '<<<<<<< HEAD')).toThrow(/Line 3: it is the marker of a merge conflict/);
    expect(read(issue('a'), issue('a', {}, { status: 'closed' }))).toMatchObject({
      stories: [{ done: true }],
      warnings: [expect.stringContaining('also on line 1')],
    });
  });

  test('old closed issues do not count against the size of a run', () => {
    const closed = Array.from({ length: 1000 }, (_, i) => issue(`c${i}`, {}, { status: 'closed' }));
    expect(gist(read(...closed, issue('a', { c7: 'blocks' })))).toBe('c7!< a<c7');
  });
});

test("a Beads issue's criteria may be a section of its description", () => {
  const description = '## Scope\n- Search\n\n## Acceptance Criteria\n- [ ] It finds\n- [ ] It sorts';
  const criteria = (more) =>
    readPrd(JSON.stringify({ id: 'a', title: 'A', issue_type: 'task', description, ...more })).stories[0].acceptance;
  expect(criteria()).toEqual(['It finds', 'It sorts']);
  expect(criteria({ acceptance_criteria: 'It is fast' })).toEqual(['It is fast']);
});
