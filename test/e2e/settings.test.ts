import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

const change = (world, key, value) => world.api('/settings', { changes: [{ path: key.split('.'), value }] });

test('a setting that names no role or provider is refused, and the file stays as it was', async ({ world }) => {
  await world.serve();
  const before = world.read('../config.yaml');
  for (const [key, value, words, at = key] of [
    ['review.reviewers', ['code-reviewer', 'wizard@opus'], 'no role "wizard"'],
    ['review.reviewers', ['lead'], 'no role "lead"'],
    ['models.defaults.wizard', ['opus'], 'no role "wizard"'],
    ['provider.id', 'nobody', 'no provider "nobody"'],
    ['roles.reviewer', ['scripted', 'nobody:opus'], 'no provider "nobody"'],
    ['models.nobody', 'opus', 'no provider "nobody"', 'models.agents.nobody'],
    ['providers.mine.args', ['--acp'], 'has no command', 'providers.mine'],
    ['providers.scripted', null, 'no provider "scripted"', 'provider.id'],
    ['limits.attempts', 1.5, 'It must be a whole number.'],
    ['limits.attempts', 101, 'It must be at most 100.'],
    ['permissions.mode', 'yes', 'It must be one of: ask, workspace, all.'],
  ]) {
    const { status, body } = await change(world, key, value);
    expect([status, body.error?.problems], key).toMatchObject([
      400,
      [{ key: at, message: expect.stringContaining(words) }],
    ]);
  }
  expect(world.read('../config.yaml')).toBe(before);
});

test('a wrong name that the file has already does not block other changes', async ({ world }) => {
  world.configure({ provider: { id: 'nobody' } });
  await world.serve();
  expect((await change(world, 'providers.mine.command', 'mine')).status).toBe(200);
  expect((await change(world, 'provider.id', 'nobody-else')).status).toBe(400);
  expect((await change(world, 'provider.id', 'Claude')).status).toBe(200);
});

test('a role of the user can review, and is not deleted while it does', async ({ world }) => {
  await world.serve();
  const remove = () => world.api('/roles/wizard', undefined, { method: 'DELETE' });
  await world.api('/roles', { id: 'wizard', name: 'Wizard', systemPrompt: 'Review.' });
  expect((await change(world, 'review.reviewers', ['wizard'])).status).toBe(200);
  expect((await remove()).body.error.message).toContain('one of your reviewers');
  await change(world, 'review.reviewers', []);
  expect((await remove()).body).toEqual({ ok: true });
});
