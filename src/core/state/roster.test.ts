import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { parseModelSpec } from '../base/models.ts';

test.each([
  ['opus', { model: 'opus' }],
  ['Codex', { provider: 'codex' }],
  ['codex:gpt-5.5:HIGH', { provider: 'codex', model: 'gpt-5.5', effort: 'high' }],
  ['codex:low', { provider: 'codex', effort: 'low' }],
  ['qwen3:32b', { model: 'qwen3:32b' }],
])('%s is read', (text, cast) => expect(parseModelSpec(text, ['codex'])).toEqual(cast));

const part = (model, provider = 'one') => ({ provider, model });

test.each([
  ['opus', 'gemini pro'],
  ['gemini pro', 'gpt'],
])('the work of %s is reviewed by %s', (author, reviewer) => {
  const casts = { developer: [part(author)], 'code-reviewer': [part('gemini pro')] };
  const troupe = { casts, alternates: [part('gemini pro'), part('gpt')] };
  const sim = Sim.planned(['a'], { review: { reviewers: ['code-reviewer'] } }, { troupe }).deliver('developer-1');
  expect(sim.agent('code-reviewer-1').session.model).toBe(reviewer);
});

test('one role can review on two providers', () => {
  const review = { reviewers: ['code-reviewer@one', 'code-reviewer@two'] };
  const sim = Sim.planned(['a'], { review }, { troupe: { providers: ['one', 'two'] } }).deliver('developer-1');
  expect(sim.busy.map((id) => sim.agent(id).provider)).toEqual(['one', 'two']);
  sim.must('code-reviewer-1', 'submit_review', { verdict: 'approve' });
  expect(sim.task('a').status).toBe('in_review');
  sim.must('code-reviewer-2', 'submit_review', { verdict: 'approve' });
  expect(sim.task('a').status).toBe('done');
});
